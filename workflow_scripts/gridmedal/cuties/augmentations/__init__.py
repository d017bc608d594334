"""The parts of the augmentation that `cuties/augment.py` puts together."""
