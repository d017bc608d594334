cluster_threads: 2
slurm_partition: test
cuties_practice: { train_images: 10, test_images: 2 }
cuties_recipes: { fast: { epochs: 3 } }
robots_recipe: trees
robots_practice: { train_rows: 600, test_rows: 120 }
robots_recipes: { trees: { iterations: 10 } }
