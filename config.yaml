# Change a key here, or for one run: snakemake TARGET --config cuties_recipe=reference_quick
# docs/configuration.md explains every key.

results: results
borrow_from: # another project's results folder, whose cache may be reused
device: auto # or cpu, cuda, cuda:1, mps
report_seeds: 1 # with 3, the report can tell a trained model's gain from the luck of its seed

# The Kaggle zip or its folder, a folder with Oxford-IIIT Pet's two archives, or `practice`. Unset: look in data/.
cuties_data:
cuties_recipe: fast
cuties_compare: [reference_quick, rgb] # shown beside it in the ablation and the report
cuties_threshold: 0.5
cuties_train_on_all: false # make the submission with a second model that also learns from the holdout
cuties_practice: { train_images: 200, test_images: 20 }
pets_url: https://www.robots.ox.ac.uk/~vgg/data/pets/data/

# A folder in one of the contest's layouts, or `practice`. Unset: look in data/robots.
robots_data:
robots_recipe: ensemble
robots_compare: [trees, shortest_path, always_up]
robots_practice: { family: imitators, train_rows: 6000, test_rows: 1200 }

# On a cluster (docs/clusters.md)
cluster_threads: 8
slurm_account:
slurm_partition:
slurm_gpu_partition:
gpu: false # ask for one GPU for each training
gpu_model:

cuties_recipes:
  fast:
    net: { kind: lean, widths: [16, 32, 64, 96, 128], attention: 1, glyph_gain: 0.15 }
    epochs: 35
    sides: [64, 64, 96, 96, 128]
    batch_size: 32
    lanes: 2
    outline: 0.5
    schedule: linear
    learning_rate: 0.003
    muon_rate: 0.02
    weight_decay: 0.05
    augmentation: { zoom: [0.8, 1.35], degrees: 12, shift: 12, colour: 0.15 }
    prediction_sides: [96, 128, 160, 192]
    speck: 0.05
  quick:
    extends: fast
    net: { widths: [16, 32, 64, 96] }
    epochs: 30
    batch_size: 48
    sides: [64, 64, 64, 96]
    prediction_sides: [96, 128]
  best:
    extends: fast
    net: { widths: [32, 80, 96, 96, 96], blocks: 3 }
    epochs: 148
    averaged_epochs: 12
    sides: [64, 96, 96, 128, 128, 160]
    outline: 1
    weight_decay: 0.04
    prediction_sides: [128, 160, 192]
    prediction_degrees: 8
    augmentation: { zoom: [0.75, 1.45], degrees: 18, shift: 14, colour: 0.2 }
  large: # for a GPU
    net:
      kind: lean
      widths: [32, 64, 128, 192, 256]
      blocks: [1, 2, 3, 2]
      attention: 2
      deep_attention: 1
      merge_blocks: 1
      glyph_gain: 0.15
      smooth: true
    ink_colour: brightest
    epochs: 323
    averaged_epochs: 11
    sides: [192]
    batch_size: 64
    outline: 1
    schedule: linear
    learning_rate: 0.003
    muon_rate: 0.02
    weight_decay: 0.04
    compiled: true
    augmentation:
      { zoom: [0.7, 1.7], degrees: 25, shift: 18, aspect: 0.3, colour: 0.3, hue: 17, grey: 0.08,
        paste: 0.35, decoy: 0.4, box: 0.25, holes: 0.3 }
    prediction_sides: [192, 224, 256]
    speck: 0.05
  reference:
    net: { kind: unet, widths: [32, 64, 128, 256, 256] }
    epochs: 30
    batch_size: 8
    learning_rate: 0.002
    mixed_precision: false
  reference_quick:
    extends: reference
    net: { widths: [16, 32, 64, 128, 128] }
    epochs: 1
  rgb:
    extends: reference
    net: { widths: [16, 32, 64, 128, 128], colour_only: true }
    epochs: 1

robots_recipes:
  ensemble:
    model: ensemble
    features: [geometry, floor, window, route, words]
    rounds: 4
    search_epochs: 10
    epochs: 25
    learning_rate: 0.02
    tree_iterations: 30
    members:
      - { widths: [64], nets: 4, penalty: 3 }
      - { widths: [96], nets: 2, penalty: 7 }
      - { widths: [64, 48], nets: 3, penalty: 8 }
      - { widths: [32], nets: 1, penalty: 25 }
  reference: { model: cnn, epochs: 18, batch_size: 256, learning_rate: 0.002 }
  egocentric: { model: cnn, epochs: 12, batch_size: 256, learning_rate: 0.002, centred: true }
  trees: { model: trees, iterations: 500 }
  trees_per_robot: { model: trees, iterations: 500, per_robot: true }
  shortest_path: { model: shortest_path }
  always_up: { model: always_up }
