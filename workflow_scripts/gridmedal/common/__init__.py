"""What both tasks need."""
