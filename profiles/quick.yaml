# `make quick`: changes to params.yaml that run every stage in minutes. Its numbers mean little.
dataset: {validation_rooms: 2, unseen_rooms: 2, recordings: 1, validation_recordings: 1, frames: 100}
tuning: {generations: 3, population: 6}
agent:
  sac: {actor_ramp_updates: 20}
  schedule: {checkpoints: 2, rounds: 2, updates: 20, warm_up_steps: 20, environments: 8}
experiments: {seeds: [0, 1], ablation_seeds: [0]}
counting:
  agent: {schedule: {checkpoints: 2}}
  generations: 2
  copies: 2
control: {recordings: 8, frames: 100}
ood: {alphas: [-2, 4, 25]}
learned:
  seeds: [0]
  detector: {width: 12}
  training:
    {steps: 250, checkpoints: 2, validation_steps: 4, clips: 8, looks: 4, pool: 16, replays: 4, far_share: 0, learning_rate: 0.008}
  fine_tuning: [{steps: 10, checkpoints: 1, learning_rate: 0.001, hard_share: 0.5}]
  ablation: {steps: 10, parts: []}
  practice: {rooms: 6, frames: 100}
  tuning: {generations: 2, population: 6}
  reliability: {rooms: 4, steps: 200}
  visits: {rooms: 1, sit_s: 5}
  cases: {rooms: 1, seconds: 5}
  previous_release: null
points:
  data: simulated
  simulated_rooms: 4
  seconds: 15
  mixtures: 3
  fit: {search: {generations: 3, population: 6}}
site:
  rooms: {walking: 2, seated: 1, doors: 1, calibration: 1, steady: 1}
  seconds: 8
  calibration_s: 20
  steady_s: 20
  real: false
driving:
  seeds: [0, 1]
  agent: {channels: [4, 4], hidden: 8, horizon: 5}
  training: {steps: 300, tasks: 2}
  ablation_steps: 100
  adaptation: {updates: 10, tasks: 2, rates: [0.01, 0.1], tuning_seeds: 1}
  evaluation: {tasks: 6, routes_per_task: 1}
  control: {steps: 100, adaptation: {updates: 5, tasks: 2, rates: [0.1], tuning_seeds: 1}}
