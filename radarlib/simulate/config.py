"""Settings of the simulator. They have defaults, since `radarlib simulate` has no params.yaml."""

from typing import Annotated

from pydantic import AfterValidator, Field

from radarlib.base import Config


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("the lower end must come first")
    return span


Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(ge=0, le=10_000)]
Level = Annotated[float, Field(ge=-200, le=60)]
Height = Annotated[float, Field(ge=0.5, le=3)]
Count = Annotated[int, Field(ge=1, le=16)]
Few = Annotated[int, Field(ge=0, le=16)]

# A span is (low, high). Each room, board or person draws its own value from it, uniformly.
Shares = Annotated[tuple[Share, Share], AfterValidator(_rising)]
Sizes = Annotated[tuple[Size, Size], AfterValidator(_rising)]
Heights = Annotated[tuple[Height, Height], AfterValidator(_rising)]
Levels = Annotated[tuple[Level, Level], AfterValidator(_rising)]
Counts = Annotated[tuple[Count, Count], AfterValidator(_rising)]
Fews = Annotated[tuple[Few, Few], AfterValidator(_rising)]


class SimulatorConfig(Config):
    """Levels in ADC counts hold at 55 dB of IF gain. params.yaml describes each field."""

    # The receiver
    noise_counts: Size = 11.25
    adc_noise_counts: Size = 1.02
    noise_db: Levels = (-1.0, 1.0)
    dc_counts: Sizes = (1085.0, 1910.0)
    leakage_counts: Sizes = (50.0, 300.0)
    phase_noise_rad: Shares = (0.001, 0.01)
    antenna_phase_deg: Size = 3.0
    antenna_gain_db: Size = 0.7
    rx2_phase_deg: float = Field(default=0.0, ge=-180, le=180)
    beam_exponent: Sizes = (1.2, 2.4)
    near_field_m: Shares = (0.3, 0.7)

    # Rooms
    max_range_m: float = Field(default=10.0, ge=1, le=50)
    field_of_view_deg: float = Field(default=70.0, ge=10, le=85)
    sensor_height_m: Heights = (0.9, 1.7)
    corner_chance: Share = 0.2
    corner_height_m: Heights = (2.0, 2.6)
    mount_sway_chance: Share = 0.3
    mount_sway_m: Shares = (2e-5, 1e-4)
    side_wall: Sizes = (0.25, 0.6)
    wall_reflection: Shares = (0.1, 0.45)
    mirror_chance: Share = 0.15
    mirror_reflection: Shares = (0.6, 0.9)
    mirror_width_m: Sizes = (1.0, 8.0)
    bistatic: Shares = (0.25, 0.75)
    rebound: Shares = (0.0, 0.06)
    shadow_db: Sizes = (6.0, 20.0)
    furniture_counts: Size = 52.0
    wander_m: Shares = (0.0, 6e-5)
    strong_reflectors: Fews = (0, 2)
    strong_db: Levels = (9.0, 13.0)
    bounce: Shares = (0.15, 0.6)
    reverberations: Fews = (3, 7)
    reverberation_db: Levels = (-28.0, -3.0)
    fan_chance: Share = 0.4
    fan_db: Levels = (-22.0, -8.0)
    curtain_chance: Share = 0.4
    curtain_db: Levels = (-22.0, -8.0)
    curtain_sway_m: Shares = (0.005, 0.04)
    plant_chance: Share = 0.3
    plant_db: Levels = (-22.0, -8.0)
    plant_sway_m: Shares = (0.001, 0.003)
    leaves_chance: Share = 0.15
    leaves_db: Levels = (-8.0, 8.0)

    # Bodies
    person_counts: Size = 500.0
    person_db: Levels = (-2.0, 2.0)
    torso_parts: Counts = (3, 5)
    limb_parts: Counts = (2, 2)
    limb_share: Shares = (0.2, 0.45)
    body_scale: Sizes = (0.85, 1.15)
    surface_m: Shares = (0.03, 0.11)
    glint: Shares = (0.2, 0.6)

    # Behaviour
    speed_mps: Sizes = (0.6, 1.4)
    jog_chance: Share = 0.03
    jog_mps: Sizes = (2.0, 3.0)
    lunge_chance: Share = 0.02
    edge_chance: Share = 0.05
    pause_chance: Share = 0.2
    pause_s: Sizes = (1.0, 4.0)
    sit_chance: Share = 0.05
    sit_s: Sizes = (5.0, 15.0)
    seated_start_chance: Share = 0.1
    long_sit_s: Sizes = (15.0, 90.0)
    meeting_chance: Share = 0.08
    absent_share: float = Field(default=0.15, ge=0, le=0.5)
    door_chance: Share = 0.7
    breath_m: Shares = (0.002, 0.008)
    sway_m: Shares = (0.0, 0.004)
    gesture_m: Shares = (0.0, 0.1)
