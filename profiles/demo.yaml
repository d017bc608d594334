# What `make demo` changes in config.yaml: small practice data, short trainings, and a results folder of its own.
results: results/demo
cuties_data: practice
cuties_recipe: fast
cuties_compare: [reference_quick]
cuties_practice: { train_images: 100, test_images: 10 }
cuties_recipes:
  fast: { epochs: 20 }
  reference_quick: { epochs: 5, sides: [64, 128], net: { widths: [8, 16, 32, 64] } } # One epoch of 80 images teaches nothing.
robots_data: practice
robots_recipe: ensemble
robots_compare: [shortest_path]
robots_practice: { train_rows: 3000, test_rows: 600 }
robots_recipes: { ensemble: { rounds: 1, search_epochs: 5, epochs: 10, tree_iterations: 10 } }
