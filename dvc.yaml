# One notebook a stage. `deps` holds the notebook, then data, then the subpackages that the notebook
# imports at any depth; tests/pipeline/test_stages.py checks that list.
stages:
  simulator:
    cmd: python -m radarlib.pipeline.stage simulator
    deps:
      - notebooks/00_simulator.ipynb
      - radarlib/base.py
      - radarlib/core
      - radarlib/pipeline
      - radarlib/simulate
    params:
      - sensor
      - simulator
    outs:
      - figures/simulator_rooms.png: {cache: false}
      - figures/simulator_echoes.png: {cache: false}
      - figures/simulator_levels.png: {cache: false}
      - figures/simulator_levels.csv: {cache: false}
      - figures/simulator_real_rooms.png: {cache: false}
      - figures/simulator_real_rooms.csv: {cache: false}
      - notebooks/executed/00_simulator.ipynb: {cache: false}

  dataset:
    cmd: python -m radarlib.pipeline.stage dataset
    deps:
      - notebooks/01_dataset.ipynb
      - ${dataset.source}
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
    params:
      - dataset
      - sensor
      - simulator
      - images
    outs:
      - data/sequences
      - figures/dataset.csv: {cache: false}
      - figures/image_statistics.csv: {cache: false}
      - figures/fig2_range_angle_image.png: {cache: false}
      - figures/fig3_image_statistics.png: {cache: false}
      - notebooks/executed/01_dataset.ipynb: {cache: false}

  baselines:
    cmd: python -m radarlib.pipeline.stage baselines
    deps:
      - notebooks/02_baselines.ipynb
      - data/sequences
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - images
      - textbook
      - actions
      - reward
      - tuning
      - experiments.seeds
      - experiments.in_distribution_people
    outs:
      - data/trackers/textbook.npz
      - data/trackers/tuned.npz
      - data/baseline_scores.csv
      - figures/settings.csv: {cache: false}
      - notebooks/executed/02_baselines.ipynb: {cache: false}

  agents:
    cmd: python -m radarlib.pipeline.stage agents
    deps:
      - notebooks/03_agents.ipynb
      - own
      - data/sequences
      - data/trackers/textbook.npz
      - data/trackers/tuned.npz
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - actions
      - reward
      - agent
      - experiments
    outs:
      - data/agents
      - data/agent_scores.csv
      - figures/curves.csv: {cache: false}
      - figures/action_deviation.csv: {cache: false}
      - figures/learning_curves.png: {cache: false}
      - notebooks/executed/03_agents.ipynb: {cache: false}

  comparison:
    cmd: python -m radarlib.pipeline.stage comparison
    deps:
      - notebooks/04_comparison.ipynb
      - data/sequences
      - data/trackers/textbook.npz
      - data/agents
      - data/baseline_scores.csv
      - data/agent_scores.csv
      - figures/curves.csv
      - figures/action_deviation.csv
      - figures/image_statistics.csv
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/sources
      - radarlib/tracking
    params:
      - experiments
    outs:
      - figures/fig6_test_reward.png: {cache: false}
      - figures/fig7_x_position.png: {cache: false}
      - figures/unseen_rooms.png: {cache: false}
      - figures/unseen_rooms.csv: {cache: false}
      - figures/gains_on_tuned.csv: {cache: false}
      - figures/reward_scale.csv: {cache: false}
      - figures/table1_reward_scale.csv: {cache: false}
      - figures/ablations.csv: {cache: false}
      - figures/ablations.png: {cache: false}
      - figures/tracking_claims.csv: {cache: false}
      - notebooks/executed/04_comparison.ipynb: {cache: false}

  ood:
    cmd: python -m radarlib.pipeline.stage ood
    deps:
      - notebooks/05_ood.ipynb
      - data/sequences
      - data/trackers/textbook.npz
      - data/agents
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/sources
      - radarlib/tracking
    params:
      - ood
      - reward
      - experiments
    outs:
      - data/trackers/meta-rl.npz
      - figures/fig8_critic_estimates.png: {cache: false}
      - figures/ood_curves.png: {cache: false}
      - figures/ood_alphas.csv: {cache: false}
      - figures/ood_claims.csv: {cache: false}
      - notebooks/executed/05_ood.ipynb: {cache: false}

  real_counting:  # its outputs persist, so that they stay if the real data cannot be fetched
    cmd: python -m radarlib.pipeline.points real_counting
    deps:
      - notebooks/06_real_counting.ipynb
      - own
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - textbook
      - actions
      - tuning
      - agent
      - experiments
      - ood
      - counting
      - points.data
      - points.folds
      - points.seconds
    outs:
      - figures/real_counting.csv: {cache: false, persist: true}
      - figures/real_counting.png: {cache: false, persist: true}
      - figures/real_counting_intervals.csv: {cache: false, persist: true}
      - figures/real_ceilings.csv: {cache: false, persist: true}
      - figures/real_ood.csv: {cache: false, persist: true}
      - figures/real_claims.csv: {cache: false, persist: true}
      - notebooks/executed/06_real_counting.ipynb: {cache: false, persist: true}

  reasons:
    cmd: python -m radarlib.pipeline.stage reasons
    deps:
      - notebooks/07_reasons.ipynb
      - data/sequences
      - data/trackers/textbook.npz
      - figures/gains_on_tuned.csv
      - figures/real_ceilings.csv
      - figures/real_counting_intervals.csv
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - dataset.source
      - actions
      - reward
      - tuning
      - agent
      - experiments
      - control
    outs:
      - figures/radar_control.csv: {cache: false}
      - figures/ceilings.csv: {cache: false}
      - figures/ceilings_reached.csv: {cache: false}
      - figures/ceilings.png: {cache: false}
      - notebooks/executed/07_reasons.ipynb: {cache: false}

  radar_summary:  # needs neither the detector nor the driving stages
    cmd: python -m radarlib.pipeline.stage radar_summary
    deps:
      - notebooks/08_radar_summary.ipynb
      - data/baseline_scores.csv
      - data/agent_scores.csv
      - figures/curves.csv
      - figures/ood_alphas.csv
      - figures/tracking_claims.csv
      - figures/ood_claims.csv
      - figures/real_claims.csv
      - figures/reward_scale.csv
      - figures/real_counting_intervals.csv
      - figures/ceilings.csv
      - figures/radar_control.csv
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/sources
      - radarlib/tracking
    params:
      - experiments
    outs:
      - figures/radar_tracking.csv: {cache: false}
      - figures/radar_tracking.md: {cache: false}
      - figures/radar_claims.csv: {cache: false}
      - figures/radar_claims.md: {cache: false}
      - figures/radar_verdicts.csv: {cache: false}
      - figures/mean_curves.csv: {cache: false}
      - notebooks/executed/08_radar_summary.ipynb: {cache: false}
    metrics:
      - figures/radar_metrics.json: {cache: false}

  detector:
    cmd: python -m radarlib.pipeline.stage detector
    deps:
      - notebooks/10_detector.ipynb
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - simulator
      - learned.seeds
      - learned.detector
      - learned.training
      - learned.fine_tuning
    outs:
      - weights/detector.npz: {cache: false, persist: true}  # the notebook checks its digest
      - figures/learned_training.png: {cache: false}
      - figures/learned_maps.png: {cache: false}
      - notebooks/executed/10_detector.ipynb: {cache: false}

  learned:
    cmd: python -m radarlib.pipeline.stage learned
    deps:
      - notebooks/11_learned_tracker.ipynb
      - weights/detector.npz
      - data/sequences
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - sensor
      - simulator
      - dataset
      - learned
    outs:
      - data/learned
      - notebooks/executed/11_learned_tracker.ipynb: {cache: false}

  evidence:
    cmd: python -m radarlib.pipeline.stage evidence
    deps:
      - notebooks/12_learned_evidence.ipynb
      - data/learned
      - data/sequences
      - data/baseline_scores.csv
      - data/agent_scores.csv
      - data/trackers/tuned.npz
      - data/trackers/meta-rl.npz
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
      - radarlib/viz
    params:
      - sensor
      - simulator
      - dataset
      - images
      - actions
      - tuning
      - learned
    outs:
      - figures/learned_by_people.png: {cache: false}
      - figures/learned_ablation.csv: {cache: false}
      - figures/learned_ablation.png: {cache: false}
      - figures/learned_calibration.png: {cache: false}
      - figures/learned_cases.csv: {cache: false}
      - figures/learned_rules.csv: {cache: false}
      - figures/learned_targets.csv: {cache: false}
      - figures/learned_side_by_side.gif: {cache: false}
      - notebooks/executed/12_learned_evidence.ipynb: {cache: false}

  trials:
    cmd: python -m radarlib.pipeline.stage trials
    deps:
      - notebooks/13_detector_trials.ipynb
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - sensor
      - simulator
      - learned.seeds
      - learned.detector
      - learned.training
      - learned.ablation
      - learned.near_m
      - learned.practice
      - learned.start
    outs:
      - weights/trials.npz: {cache: false, persist: true}  # the notebook checks its digest
      - figures/learned_trials.csv: {cache: false}
      - figures/learned_trials.png: {cache: false}
      - notebooks/executed/13_detector_trials.ipynb: {cache: false}

  points:  # its outputs persist, so that they stay if the real data cannot be fetched
    cmd: python -m radarlib.pipeline.points
    deps:
      - notebooks/14_points.ipynb
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/sources
      - radarlib/tracking
      - radarlib/training
    params:
      - points
      - textbook
      - actions
      - tuning
    outs:
      - weights/points.npz: {cache: false, persist: true}
      - figures/points.csv: {cache: false, persist: true}
      - figures/points.png: {cache: false, persist: true}
      - figures/points_recordings.csv: {cache: false, persist: true}
      - figures/points_recordings.png: {cache: false, persist: true}
      - notebooks/executed/14_points.ipynb: {cache: false, persist: true}

  site:
    cmd: python -m radarlib.pipeline.stage site
    deps:
      - notebooks/15_site.ipynb
      - data/learned/learned.npz
      - weights/points.npz
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/live.py
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/simulate
      - radarlib/site
      - radarlib/sources
      - radarlib/tracking
      - radarlib/viz
    params:
      - sensor
      - simulator
      - site
    outs:
      - figures/site_targets.csv: {cache: false}
      - figures/site_scores.csv: {cache: false}
      - figures/site_doors.csv: {cache: false}
      - figures/site_counting.csv: {cache: false, persist: true}
      - figures/site_tracks.png: {cache: false}
      - figures/site_report.png: {cache: false}
      - notebooks/executed/15_site.ipynb: {cache: false}

  driving_world:
    cmd: python -m radarlib.pipeline.stage driving_world
    deps:
      - notebooks/20_driving_world.ipynb
      - radarlib/base.py
      - radarlib/core
      - radarlib/driving
      - radarlib/nn
      - radarlib/pipeline
    params:
      - driving.world
      - driving.seen
      - driving.unseen
      - driving.agent.discount
      - driving.evaluation
    outs:
      - figures/driving_environments.png: {cache: false}
      - figures/driving_scripted.csv: {cache: false}
      - notebooks/executed/20_driving_world.ipynb: {cache: false}

  driving_train:
    cmd: python -m radarlib.pipeline.stage driving_train
    deps:
      - notebooks/21_driving_training.ipynb
      - radarlib/base.py
      - radarlib/core
      - radarlib/driving
      - radarlib/nn
      - radarlib/pipeline
    params:
      - driving.seeds
      - driving.world
      - driving.seen
      - driving.unseen
      - driving.agent
      - driving.training
      - driving.shared_training
      - driving.ablation_steps
      - driving.evaluation
    outs:
      - data/driving_starts.npz
      - figures/routes.csv: {cache: false}
      - figures/driving_routes.csv: {cache: false}
      - figures/driving_routes.png: {cache: false}
      - figures/driving_routes_sampled.csv: {cache: false}
      - figures/driving_training.png: {cache: false}
      - figures/driving.gif: {cache: false}
      - notebooks/executed/21_driving_training.ipynb: {cache: false}

  driving_adapt:
    cmd: python -m radarlib.pipeline.stage driving_adapt
    deps:
      - notebooks/22_driving_adaptation.ipynb
      - data/driving_starts.npz
      - figures/driving_routes.csv
      - radarlib/base.py
      - radarlib/core
      - radarlib/driving
      - radarlib/evaluation
      - radarlib/nn
      - radarlib/pipeline
    params:
      - driving.seeds
      - driving.world
      - driving.seen
      - driving.validation
      - driving.unseen
      - driving.agent
      - driving.training
      - driving.adaptation
      - driving.control
    outs:
      - figures/driving.csv: {cache: false}
      - figures/driving_rates.csv: {cache: false}
      - figures/driving_claims.csv: {cache: false}
      - figures/driving_control.csv: {cache: false}
      - figures/driving_control.png: {cache: false}
      - figures/driving_adaptation.csv: {cache: false}
      - figures/driving_adaptation.png: {cache: false}
      - figures/driving_generalisation.png: {cache: false}
      - notebooks/executed/22_driving_adaptation.ipynb: {cache: false}

  summary:
    cmd: python -m radarlib.pipeline.stage summary
    deps:
      - notebooks/30_summary.ipynb
      - data/baseline_scores.csv
      - data/agent_scores.csv
      - data/sequences
      - data/trackers/meta-rl.npz
      - data/learned
      - figures/ood_alphas.csv
      - figures/radar_claims.csv
      - figures/radar_verdicts.csv
      - figures/radar_control.csv
      - figures/driving_claims.csv
      - figures/driving_control.csv
      - radarlib/agents
      - radarlib/base.py
      - radarlib/core
      - radarlib/detection
      - radarlib/dsp
      - radarlib/evaluation
      - radarlib/files
      - radarlib/model.py
      - radarlib/nn
      - radarlib/pipeline
      - radarlib/sources
      - radarlib/tracking
    params:
      - experiments
    outs:
      - figures/tracking.csv: {cache: false}
      - figures/tracking.md: {cache: false}
      - figures/tracking_by_people.csv: {cache: false}
      - figures/ood.csv: {cache: false}
      - figures/claims.csv: {cache: false}
      - figures/claims.md: {cache: false}
      - figures/controls.csv: {cache: false}
      - notebooks/executed/30_summary.ipynb: {cache: false}
    metrics:
      - figures/metrics.json: {cache: false}

plots:
  - figures/mean_curves.csv:
      x: updates
      y: meta-rl
      y_label: test reward
