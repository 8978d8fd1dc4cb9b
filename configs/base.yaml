# The training recipe, with no NMT view. Other configs list only their differences from it.
# Keys under model, task, criterion and optimizer that are not here keep their defaults: see docs/reference/config.md.
hydra:
  run:
    dir: .  # stay in the working directory, so that relative paths hold
  output_subdir: null

common:
  user_dir: fairseq_plugins
  log_interval: 25

task:
  _name: joint_qe
  data: ???

model:
  _name: joint_qe

criterion:
  _name: joint_qe

optimizer:
  _name: joint_qe_adamw

lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 50
  total_num_update: ${optimization.max_update}  # 0 is as many as the epochs take

optimization:
  lr: [3e-4]
  clip_norm: 1.0
  max_epoch: 2

dataset:
  batch_size: 16
  required_batch_size_multiple: 1
  num_workers: 0

checkpoint:
  best_checkpoint_metric: main_metric  # Pearson with DA, else with HTER, else the first tag head's MCC
  maximize_best_checkpoint_metric: true
  no_epoch_checkpoints: true
  save_interval_updates: 500
  keep_interval_updates: 1

distributed_training:
  ddp_backend: legacy_ddp
