execution:  # where runs go; changing this changes no result and makes no stage stale
  jobs: 2  # local processes
  dask_scheduler: null  # or an address such as tcp://127.0.0.1:8786

sensor:  # the paper's radar, for the simulated data set
  start_frequency_hz: 60.5e9  # a sweep of 1 GHz
  end_frequency_hz: 61.5e9
  samples: 64  # a chirp
  chirps: 64  # a frame
  sample_rate_hz: 2.0e6
  chirp_period_s: 399.0e-6
  frame_period_s: 0.1
  if_gain_db: 45  # not in the paper; leaves room for a person at 0.5 m
  rx_antennas: [1, 3]  # the azimuth pair; the paper does not use Rx2
  hp_cutoff_hz: 80.0e3  # the IF high-pass filter
  aaf_cutoff_hz: 500.0e3  # the anti-aliasing filter

dataset:
  source: radarlib/simulate  # the simulator, or a folder of your own: ROOM/RECORDING/labels.csv
  seed: 0  # of the people and the noise; on your own data, of the validation split
  train_rooms: 3  # simulated
  test_rooms: 2  # only ever reported; on your own data, the last by name
  validation_rooms: 10  # simulated; every choice is made on these
  unseen_rooms: 20  # simulated; further test rooms, for intervals over rooms
  max_people: 5  # each room has recordings of 0 to this many
  recordings: 19  # of each head count in a training or test room
  validation_recordings: 2  # likewise in a validation room
  unseen_recordings: 1  # and in an unseen room
  disturbances: [fan, curtain]  # rooms are given these in turn, and the other by chance
  frames: 350  # a recording
  validation_share: 0.25  # on your own data: of each training room's recordings

images:  # range-angle images and CFAR
  cell_m: 0.15  # range cell, whatever the sensor's resolution
  min_range_m: 0.3  # nearer cells give no points
  max_range_m: 10  # or as far as the sensor sees
  angles: 32  # columns of the image
  max_azimuth_deg: 75  # to each side
  noise_memory_s: 5  # time over which each cell's noise is averaged
  clutter_rise_db_per_s: 1  # how fast unbroken motion, such as a fan's, fades; 0 keeps it
  loading: 0.05  # Capon's diagonal loading, as a share of the cell's power
  robust_epsilon: 0  # above 0: robust Capon, with this squared error of the steering vector
  cfar: os  # ca (cell averaging) or os (ordered statistic)
  guard_m: 0.45  # to each side of the cell under test
  training_m: 1.5  # to each side, beyond the guard
  os_quantile: 0.5  # of the training cells
  min_score_db: 2  # weaker points are dropped before any threshold applies
  view_m: 5.4  # range of the coarse image that the agent sees
  intensity_db: 20  # dB over noise for an image intensity of 1

textbook:  # a manual set-up; the pipeline then scales the three noises until the NEES is 2
  threshold_db: 6  # CFAR threshold
  cluster_radius_m: 0.5  # about a body's width
  dynamic_range_db: 15  # echoes this far below the strongest, after the range law, are ghosts
  gate: 9.21  # 99% of a chi-square with two degrees of freedom
  acceleration_mps2: 0.7  # process noise
  range_std_m: 0.1  # measurement noise
  azimuth_std_rad: 0.08
  speed_std_mps: 1  # unused: the image has no Doppler
  confirm_s: 0.3  # three hits at 10 Hz
  delete_s: 1.0  # ten misses at 10 Hz
  coast_s: 0.5  # an unseen person comes to rest in about this time
  extent_m: 0  # report the filter's own covariance
  birth_db: -10  # any detection may start a track

actions:  # what CMA-ES and the agents may set, each on a log scale between two values
  gate: [2, 50]
  acceleration_mps2: [0.1, 5]
  range_std_m: [0.04, 1]
  azimuth_std_rad: [0.02, 0.6]
  threshold_db: [2, 25]
  cluster_radius_m: [0.15, 1.5]
  dynamic_range_db: [3, 50]
  confirm_s: [0.1, 2]
  delete_s: [0.1, 6]

tuning:  # CMA-ES, for `tuned`
  generations: 25
  population: 12
  step: 0.3  # first deviation, in actions

agent:  # `meta-rl`; the other agents are changes to this, under experiments.variants
  view:
    hold_s: 0.5  # an action applies for this long
    history_s: []  # running means of the image to add to the observation, by time constant
    tracker_state: false  # whether the observation includes the tracker's state
  network:
    hidden: 64  # units of the first layer, and of the actor's head
    embedding: 32  # units that the prior is added to
    head_hidden: 16  # units of each critic head
    heads: 10  # of the bootstrap critic
    prior: context  # context, random (a fixed random network) or none
  sac:
    method: joint  # joint (Algorithm 2), maml or reptile
    learning_rate: 2.0e-3  # Adam, for the critic; falls linearly
    actor_learning_rate: 1.0e-3  # likewise
    inner_rate: 0.01  # SGD step inside maml and reptile
    inner_steps: 2  # of reptile in each task, on equal parts of the task's batch
    held_out_weight: 1  # maml's beta
    first_order: false  # drop maml's second derivatives
    discount: 0.5  # per action
    target_rate: 0.02  # of the target critic's running mean
    entropy_weight: 0.01  # fixed, and alike for every reward scale
    mask_probability: 0.7  # that a head takes part in an update
  schedule:
    reward_scale: 2  # the paper's best; results give the unscaled reward
    checkpoints: 10  # the one with the best validation reward is kept
    rounds: 20  # of rolling out and updating, between checkpoints
    steps: 16  # of every environment in a round
    updates: 50  # in a round
    warm_up_steps: 140  # of every environment, before the first update
    environments: 32  # for each room
    batch: 64  # transitions of each room in an update
    buffer_steps: 2000  # kept of every environment
