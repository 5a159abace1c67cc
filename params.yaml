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

# A pair is a span: each room, board or person draws its own value from it.
# Levels in ADC counts hold at 55 dB of IF gain.
simulator:
  noise_counts: 11.25  # rms of the analogue noise, which follows the gain
  adc_noise_counts: 1.02  # rms of the white noise that does not
  noise_db: [-1.0, 1.0]  # a board's analogue noise, against noise_counts
  dc_counts: [1085.0, 1910.0]  # each antenna's offset
  leakage_counts: [50.0, 300.0]  # straight from the transmitter
  phase_noise_rad: [0.001, 0.01]  # rms, from chirp to chirp and from frame to frame
  antenna_phase_deg: 3.0  # deviation of the phase error between two antennas
  antenna_gain_db: 0.7  # deviation of an antenna's gain
  rx2_phase_deg: 0.0  # Rx2's own offset; about -76 on real boards, before correction
  beam_exponent: [1.2, 2.4]  # two-way amplitude = cos(angle off boresight) to this power
  near_field_m: [0.3, 0.7]  # nearer than about this, an echo stops growing
  max_range_m: 10.0  # people stay nearer than this, however far the sensor sees
  field_of_view_deg: 70.0  # and within this angle to either side
  sensor_height_m: [0.9, 1.7]  # above the floor
  corner_chance: 0.2  # share of rooms with the radar high in a corner, tilted down
  corner_height_m: [2.0, 2.6]  # above the floor
  mount_sway_chance: 0.3  # share of rooms in which the radar itself sways
  mount_sway_m: [2.0e-5, 1.0e-4]  # amplitude of that motion
  side_wall: [0.25, 0.6]  # each is 0.5 m plus this share of the sensor's reach away
  wall_reflection: [0.1, 0.45]  # of amplitude, for each wall, the floor and the ceiling
  mirror_chance: 0.15  # that an upright wall has glass or a mirror
  mirror_reflection: [0.6, 0.9]  # of amplitude
  mirror_width_m: [1.0, 8.0]  # of that pane
  bistatic: [0.25, 0.75]  # a body's echo in another direction, against that straight back
  rebound: [0.0, 0.06]  # share of an echo that goes out again, giving a ghost at twice the range
  shadow_db: [6.0, 20.0]  # loss right behind a person
  furniture_counts: 52.0  # beat amplitude of a piece of furniture, out to 2.5 m
  wander_m: [0.0, 6.0e-5]  # amplitude of each piece's own motion
  strong_reflectors: [0, 2]  # such as a radiator or a cabinet
  strong_db: [9.0, 13.0]  # their echoes, against furniture_counts
  bounce: [0.15, 0.6]  # amplitude that such a reflector sends on to a person 1 m from it
  reverberations: [3, 7]  # further paths, each of several bounces and 1-13 m longer
  reverberation_db: [-28.0, -3.0]  # a room's shortest such path, against a direct way of 1 m
  fan_chance: 0.4  # share of rooms with a fan
  fan_db: [-22.0, -8.0]  # its echo, against a person's
  curtain_chance: 0.4  # share of rooms with a curtain
  curtain_db: [-22.0, -8.0]  # its echo, against a person's
  curtain_sway_m: [0.005, 0.04]  # amplitude of its motion
  plant_chance: 0.3  # share of rooms with a plant
  plant_db: [-22.0, -8.0]  # its echo, against a person's
  plant_sway_m: [0.001, 0.003]  # amplitude of its motion
  leaves_chance: 0.15  # share of rooms with leaves in the wind, over about a metre of range
  leaves_db: [-8.0, 8.0]  # their echo, against a person's
  person_counts: 500.0  # a whole body's beat amplitude at 1 m, before the beam and the IF filters
  person_db: [-2.0, 2.0]  # one person's echo, against that
  torso_parts: [3, 5]  # scatterers in torso and head
  limb_parts: [2, 2]  # scatterers in each arm and leg
  limb_share: [0.2, 0.45]  # of the echo's power
  body_scale: [0.85, 1.15]  # size, against an average adult's
  surface_m: [0.03, 0.11]  # the skin reflects this much nearer than the body's centre
  glint: [0.2, 0.6]  # how deeply a scatterer's amplitude changes with aspect
  speed_mps: [0.6, 1.4]  # a person's walking pace
  jog_chance: 0.03  # of jogging a leg of the route
  jog_mps: [2.0, 3.0]  # at this pace
  lunge_chance: 0.02  # that a leg is a sudden move of about a metre
  edge_chance: 0.05  # that a leg ends at the edge of the view
  pause_chance: 0.2  # of standing still at the end of a leg
  pause_s: [1.0, 4.0]  # for this long
  sit_chance: 0.05  # of sitting down there
  sit_s: [5.0, 15.0]  # for this long
  seated_start_chance: 0.1  # that a person is seated before the first frame
  long_sit_s: [15.0, 90.0]  # for this long, as are those in a meeting
  meeting_chance: 0.08  # that the people sit round a table, from the start or after a walk
  absent_share: 0.15  # mean share of frames in which somebody has not yet come, or has left
  door_chance: 0.7  # of coming or going at the edge of the view, and not just anywhere
  breath_m: [0.002, 0.008]  # chest motion, peak to peak
  sway_m: [0.0, 0.004]  # rms of the body's irregular sway
  gesture_m: [0.0, 0.1]  # reach of occasional hand movements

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
  patience: 2  # a track also ends once it has been missed this many times as long as it was seen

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

# What `tuned` and the agents maximise: paper (Eq. 4), count (its first term) or gospa.
# Tables and figures show Eq. 4 as the reward whichever it is.
reward: paper

tuning:  # CMA-ES, for `tuned`
  generations: 25
  population: 12
  step: 0.3  # first deviation, in actions

agent:  # `meta-rl`; the other agents are changes to this, under experiments.variants
  view:
    hold_s: 2.5  # in training, an action applies for this long, so that its effects show
    decide_s: 0.3  # a trained agent acts this often
    features: 16  # the image's mean, deviation and sorted range profile; null adds a coarse copy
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
    learning_rate: 5.0e-3  # Adam, for the critic; falls linearly
    actor_learning_rate: 1.0e-3  # likewise
    actor_ramp_updates: 400  # the actor's rate rises from 0 over these
    inner_rate: 0.01  # SGD step inside maml and reptile
    inner_steps: 2  # of reptile in each task, on equal parts of the task's batch
    held_out_weight: 1  # maml's beta
    first_order: false  # drop maml's second derivatives
    discount: 0.3  # per action
    target_rate: 0.02  # of the target critic's running mean
    entropy_weight: 0.03  # fixed, and alike for every reward scale
    mask_probability: 0.7  # that a head takes part in an update
  schedule:
    reward_scale: 2  # the paper's best; results give the unscaled reward
    checkpoints: 6  # the one with the best validation reward is kept
    rounds: 10  # of rolling out and updating, between checkpoints
    steps: 8  # of every environment in a round
    updates: 50  # in a round
    warm_up_steps: 50  # of every environment, before the first update
    environments: 32  # for each room
    batch: 64  # transitions of each room in an update
    twins: true  # pairs of environments play the same frames, with opposite exploration noise
    buffer_steps: 2000  # kept of every environment

experiments:  # a variant may set `agent` (changes), `actions` (some of them) and `from_tuned`
  in_distribution_people: 3  # trackers train on recordings of up to this many; more are OOD
  seeds: [0, 1, 2, 3, 4]  # of tuned, meta-rl and the comparators
  comparators:
    maml:
      agent:
        network: {prior: none}
        sac: {method: maml, learning_rate: 5.0e-3, inner_rate: 0.05}
    reptile:
      agent:
        network: {prior: none}
        sac: {method: reptile, learning_rate: 5.0e-3, inner_rate: 0.01}
  ablation_seeds: [0, 1, 2]  # of the reward scales and the ablations
  reward_scales: [1, 2, 5, 10]  # Table I
  ablations:
    no prior: {agent: {network: {prior: none}}}
    random prior: {agent: {network: {prior: random}}}
    paper actions: {actions: [gate, acceleration_mps2, range_std_m, azimuth_std_rad]}
    from tuned: {from_tuned: true}
    coarse image: {agent: {view: {features: null}}}
  own: {}  # trackers and agents of your own, as in {random search: own.example:agent}

ood:
  paper_alpha: 0.17  # of Eq. 7
  alphas: [-2, 4, 121]  # first, last and count of those tried on the validation rooms
  flag_memory_s: 3  # the shipped flag averages its score over about this long

counting:  # the paper's methods on the real counting set; `points` says which data and folds
  agent:  # changes to the section `agent`
    view: {hold_s: 1, history_s: [0.5, 2, 8], tracker_state: true}  # one frame cannot show a sitter
    sac: {discount: 0.7, entropy_weight: 0.06, actor_learning_rate: 2.0e-3}
    schedule: {checkpoints: 4}
  generations: 12  # of CMA-ES, which then tracks about as many frames as an agent does
  copies: 6  # of each training recording: itself, then thinned ones, every other one backwards
  least_share: 0.6  # of its points that a thinned copy keeps

control:  # made-up rooms, in which the best threshold differs widely and visibly
  train_db: [6, 13, 20]  # each room's best threshold
  test_db: [9.5, 16.5]
  spread_db: 2.5  # a recording's lies within this of its room's
  margin_db: 2.5  # people score about this much above it, and clutter below
  recordings: 24  # in each room
  frames: 200

search:  # `make search` only: changes to agent.sac, as many for each method
  seeds: [0, 1]
  candidates:
    meta-rl:
      - {learning_rate: 2.5e-3}
      - {learning_rate: 5.0e-3}
      - {learning_rate: 1.0e-2}
    maml: &with_inner_rates
      - {learning_rate: 5.0e-3, inner_rate: 0.01}
      - {learning_rate: 5.0e-3, inner_rate: 0.05}
      - {learning_rate: 1.0e-2, inner_rate: 0.01}
    reptile: *with_inner_rates

learned:  # the `learned` tracker
  seeds: [0, 1, 2]  # of the short trials; the first is also that of the detector to ship
  detector:
    width: 40  # channels of the network
    look_s: 0.07  # it looks at a frame once this much time has passed
    doppler: true  # whether it sees the maps of speed
    still_echoes: true  # and those of the change from frame to frame
    breathing: true  # and, of those, the maps of breathing, of the background and of the residual
    memory: true  # whether it carries its state from look to look
    attention: true  # whether each cell compares itself with other ranges
  near_m: 1.0  # peaks nearer than this are one person, whose body fills much of the view
  training:
    steps: 19800
    checkpoints: 6  # each is kept, and the one with the least validation loss is used
    validation_steps: 150
    clips: 10  # in a step
    looks: 8  # of each clip in a step; gradients reach back this far
    pool: 360  # clips that are under way at once
    replays: 2  # times that a clip is played, every other time mirrored; once with one antenna
    far_share: 0.27  # of steps that use the grid out to 10.4 m, and not that to 5.6 m
    learning_rate: 1.5e-3  # Muon and Adam; falls linearly over the last 70% of the steps
  fine_tuning:  # further trainings, each from the last one's weights and with these changes
    # hard_share is that of clips with seated groups, faint sitters, pairs, restless rooms or echoes
    - {steps: 24000, checkpoints: 4, learning_rate: 1.2e-3, hard_share: 0.55}
    - {steps: 3500, checkpoints: 1, learning_rate: 3.0e-4, hard_share: 0.3, looks: 16}
  ablation:  # short trials
    steps: 600
    parts: [doppler, still_echoes, breathing, memory, attention]  # left out one at a time
  practice:  # further random rooms, for tuning the tracker and for the reliability head
    rooms: 60  # like the data set's; as many random and as many hard clips; twice as many scripts
    frames: 300  # in each
  start:  # the tracker's settings, before tuning
    threshold_db: 0.45  # a point's score is -10 log10(1 - probability); the detector gives none lower
    keep_db: 1.6  # weaker points only keep tracks at rest going
    birth_db: 6  # weaker points only keep confirmed tracks going
    sure_db: 13.5  # weaker points confirm a track more slowly
    cluster_radius_m: 0  # the detector gives one point for each person
    dynamic_range_db: 1000  # the detector rejects ghosts itself
    gate: 12
    acceleration_mps2: 0.5
    range_std_m: 0.12  # these three multiply the errors that the detector expects of each point
    azimuth_std_rad: 0.04
    speed_std_mps: 0.3
    confirm_s: 0.19
    delete_s: 0.8
    coast_s: 1
    extent_m: 0.12
    patience: 20
    agility_hz: 0.4  # the process noise rises by this much for each m/s of speed
    recover_m: 1.8  # a missed track takes a sure point this far away, rather than a new track
    recall_s: 20  # for this long, an ended track can come back in that way
    rest_s: 3.5  # a track at rest outlasts this many more seconds of misses
    rest_mps: 0.15  # it is at rest once it is slower than this,
    rest_m: 1.0  # if it has walked this far and nobody else is this near
    fade_s: 60  # points under keep_db keep it for this long at most
  ranges:  # what CMA-ES may set
    keep_db: [0.5, 4]
    birth_db: [6, 19]  # with less of these three, a shadow in a real recording starts a track
    sure_db: [13.5, 20]
    confirm_s: [0.19, 1]
    gate: [5, 40]
    acceleration_mps2: [0.3, 3]
    range_std_m: [0.03, 0.3]
    azimuth_std_rad: [0.02, 0.2]
    speed_std_mps: [0.1, 2]
    delete_s: [0.8, 2.5]  # a track outlasts a crossing, although shorter holds score better in crowds
    coast_s: [0.5, 4]
    extent_m: [0.01, 0.2]
    patience: [0.3, 100]
    agility_hz: [0.05, 3]
    recover_m: [0.5, 2.5]
  objective:  # tuning minimises the paper's loss, plus each of these weights times:
    gospa: 0.5  # the mean GOSPA in metres
    switch: 10  # identity switches a frame
    false_alarm: 10  # the share of all frames that show a track in an empty room
    ellipse: 1  # how far the share of true positions inside the 95% ellipses is from
    in_ellipse: 0.955  # this
  tuning:
    generations: 25
    population: 12
    step: 0.25
  reliability:
    rooms: 300  # it also learns from these, two thirds with 2-5 people and the rest with 6-15
    history_s: [1, 4, 15]  # running means of its inputs, by time constant
    hidden: 32  # units
    steps: 2000
  visits:  # somebody walks in, sits and leaves
    rooms: 10  # each with a person who only breathes, and one who only sways
    sit_s: 60
    motion_m: 0.002  # peak to peak
  cases:  # the other scripted cases of figures/learned_targets.csv
    rooms: 20  # for each
    seconds: 30
  previous_release: 0abb44c  # the commit of 0.2.0, whose tracker is a rival; null leaves it out

points:  # the tracker for point clouds
  data: real  # or simulated, which is never written over real results
  seed: 0
  folds: 3  # of the cross-validation; each holds out whole recordings
  simulated_rooms: 24  # are added to every fit, for densities and ghosts that the real data lacks
  seconds: 30  # of a simulated room
  weights: {counting: 1, walkers: 0.7, simulated: 0.5}  # of each set's loss
  mixtures: 60  # of the fits, from which the shipped tracker is chosen
  identities: 3  # that it may give a lone walker
  ranges:  # what `radarlib tune` may change
    threshold_db: [5, 18]  # below 10, candidates count; above, unseen people are dropped sooner
    cluster_radius_m: [0.02, 1.5]
    confirm_s: [0.02, 2]
    delete_s: [0.02, 6]
    extent_m: [0.02, 0.6]
  fit:
    search: {generations: 50, population: 14, step: 0.35}
    pull: 0.03  # the cost of the mean squared distance from the ranges' middles
    gospa: 0.3  # the weight of GOSPA, where positions are known
    identity: 0.01  # the cost of a track beyond a recording's head count
    settings:  # the groups decide who is there; the UKF smooths, and keeps identities
      threshold_db: 10  # the score at which a group is a person
      cluster_radius_m: 0.02
      dynamic_range_db: 100
      gate: 30
      acceleration_mps2: 1.5
      range_std_m: 0.1
      azimuth_std_rad: 0.04
      speed_std_mps: 0.4
      confirm_s: 0.02
      delete_s: 0.02
      coast_s: 0.5
      extent_m: 0.1
      recover_m: 1.5
      recall_s: 5
    groups:  # a pair is a range to fit, on a log scale
      min_range_m: 0.4  # nearer points are the radar's own leakage
      reach_z_m: 1.8  # points this far from a body's centre in height are dropped
      furniture_share: 0.2  # of the time with a point of no speed, which marks a place as furniture
      snr_weight: [0.01, 0.2]  # a point's weight gains this for each dB above the usual SNR
      along_m: [0.4, 1.1]  # a group's gate: its half-width in range
      across_m: [0.5, 1.1]  # and sideways
      across_rad: [0.005, 0.05]  # more sideways, for each metre of range
      stride_s: [0.04, 0.5]  # more both ways, for each m/s up to 1
      doppler_mps: [1, 6]  # a difference in Doppler that counts as much as the gate's edge
      position_s: [0.02, 0.2]  # time constants: of the position
      velocity_s: [0.25, 2]  # of the velocity, from positions
      doppler_s: [0.1, 1.5]  # of the velocity, from Doppler
      pace_s: [0.1, 1]  # of the mean speed
      coast_s: [0.3, 2]  # of an unseen group's coming to rest
      half_points: [1.5, 6]  # a frame with so many points is half a sighting
      clutter_gain: [2, 20]  # or fewer: 1, and this many for each point elsewhere
      half_share: [0.1, 1.5]  # for a candidate, plus this share of the strongest person's points
      keep_share: [0.01, 0.4]  # the same for a person
      confirm_s: [0.08, 0.4]  # of sightings, which make a candidate a person
      alone_s: [0.7, 4]  # a candidate's sightings fade in this time if nobody is there
      company_s: [0.25, 2.5]  # and in this time otherwise
      ghost_ratio: [0.5, 1]  # a ghost has less than this share of its source's points
      ghost_mps: [0.15, 0.8]  # and is in step within this
      ghost_m: [0.8, 1.6]  # and is at least this far from it
      crowd_gain: [0.25, 1.2]  # each further person makes those signs weaker by this
      ghost_s: [0.3, 3]  # the memory of those signs
      ghost_limit: [0.35, 1]  # the share of that time above which its points stop counting
      clearance: [0.6, 1.5]  # a candidate nearer than this share of a better one's gate is dropped
      merge: [0.2, 0.8]  # two people nearer than this share are one
      merge_s: [0.3, 4]  # after this long
      moving_hold_s: [0.3, 2]  # how long an unseen walker is kept
      hidden_s: [0.2, 4]  # how much longer behind somebody else
      still_hold_s: [8, 30]  # and how much longer at rest
      still_mps: [0.15, 0.6]  # the mean speed that divides the two
      settled_s: [0.5, 8]  # of sightings, which earn the whole of those two
      refill_s: [0.01, 0.15]  # of sightings, which renew the hold

site:  # several radars, hindsight, doors and calibration
  first_room: 50000  # the rules were chosen on rooms below 10000
  rooms: {walking: 36, seated: 16, doors: 16, calibration: 12, steady: 4}
  seconds: 30  # of a walking or seated room
  calibration_s: 60
  steady_s: 600
  real: true  # also score the real counting set; if it cannot be fetched, its table stays

driving:
  seeds: [0, 1, 2, 3, 4]
  world:
    simulator: builtin # or carla
    carla: # read only when simulator is carla
      host: localhost
      port: 2000
      traffic_manager_port: 8000
      timeout_s: 10 # for connecting, ticks and camera images
      load_timeout_s: 120 # for loading a town
    camera: {width_px: 48, height_px: 16, field_of_view_deg: 90, mount_height_m: 2.0}
    reward:
      per_metre: 1.0 # along the route
      per_kmh_gained: 0.05
      per_kmh_of_impact: 4.5 # for colliding, or leaving the route, at this speed
      sidewalk: 2.0 # for moving fully onto it, and paid back on leaving it
      opposite_lane: 2.0 # likewise
    tick_s: 0.1
    ticks_per_step: 3 # an action is held this long
    leg_m: [25, 45] # a route starts and ends this far from its junction
    command_m: 10 # the route command appears this far before the junction
    off_route_m: 8 # an episode ends this far from the route
    slowest_kmh: 10 # and when the route has taken longer than it would at this speed
  seen: # for training; a built-in town is a seed
    towns: [1, 2, 3, 4, 5, 6, 7, 8]
    carla_towns: [Town01, Town03, Town04, Town05]
    weathers: [ClearNoon, WetNoon, HardRainNoon, ClearSunset]
    traffic: [{cars: 0, pedestrians: 0}, {cars: 4, pedestrians: 6}, {cars: 8, pedestrians: 12}]
  validation: # for choosing each start's adaptation rate
    towns: [100]
    carla_towns: [Town10HD]
    weathers: [CloudyNoon, WetSunset]
    traffic: [{cars: 0, pedestrians: 0}, {cars: 4, pedestrians: 6}, {cars: 8, pedestrians: 12}]
  unseen: # for testing only
    towns: [200, 201, 202]
    carla_towns: [Town02]
    weathers: [WetCloudyNoon, SoftRainSunset]
    traffic: [{cars: 0, pedestrians: 0}, {cars: 4, pedestrians: 6}, {cars: 8, pedestrians: 12}]
  agent:
    channels: [16, 32] # of the two convolutions
    hidden: 64 # units after them
    horizon: 20 # H: steps in a rollout
    discount: 0.9 # a step
    reward_scale: 0.05 # applied for learning only
    entropy_weight: 0.005 # of the bonus for exploring
    controller: true # false: plain returns
    controller_weight: 0.5 # of its squared error in the loss
    max_gradient_norm: 1.0 # in both loops
  training:
    steps: 1100000 # the same for meta-training and pre-training
    tasks: 24 # driven at once; an update takes one rollout of each
    traffic: [{cars: 4, pedestrians: 6}, {cars: 8, pedestrians: 12}, {cars: 12, pedestrians: 18}] # in place of seen's
    updates_per_draw: 16 # then new tasks are drawn, and adapt afresh
    outer_rate: 6.0e-3 # Muon and Adam, falling linearly to zero
    exploration: 0.04 # more entropy weight, falling likewise
    warm_up: 0.6 # over this share of the steps, the cost of an impact rises from zero
    inner_rate: 0.01 # SGD, in meta-training
    first_order: true # false adds the curvature of the latest inner step
  shared_training: 0.7 # both trained starts are pre-trained for this share of the steps; 0 meta-trains from scratch
  ablation_steps: 150000 # of the short pre-trainings with and without the controller
  adaptation:
    updates: 500 # of one rollout each
    tasks: 6 # for each seed and split
    rates: [0.003, 0.03, 0.1, 0.3] # each start takes the best on the validation town
    tuning_seeds: 1 # the first so many seeds take part in that choice
  evaluation: # of routes, before any adaptation
    tasks: 48
    routes_per_task: 5
    sampled: false # true samples actions as in training, instead of taking the most likely
  control: # the positive control: empty roads, and tasks that differ in what no picture shows
    crossed: [nothing, pedals] # or steering: what works the wrong way round, in equal shares of the tasks
    steps: 60000 # of training, after the shared pre-training
    inner_rate: 0.1
    adaptation: {updates: 16, tasks: 24, rates: [0.03, 0.1, 0.3], tuning_seeds: 2}
