/* Collisions in the built-in detector. Particles fly straight, but for scattering in each plane and one kink in the
 * field. None decays, and none makes others. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"
#include "track/events/simulation.h"
#include "track/simple_detector.h"

enum { MOST_COLLISIONS = 9, NOISY_PIXELS = 200, NOISY_STRIPS = 200, PION = 211 };
#define EFFICIENCY 0.99
#define SENSOR_DEPTH 0.2

/* Scattering turns a particle of 1 MeV by about this, in each of x and y. */
#define IN_MODULE 1.0
#define IN_FOIL 1.5
#define AT_VELO_END 2.0
#define BEFORE_UT 2.5
#define IN_UT_LAYER 1.3

typedef struct {
    const rd_track_constants *detector;
    uint64_t draws;
    rd_collisions made;
} simulation;

typedef struct {
    double x, y, z, tx, ty, p;
    int32_t number;
} flight;

/* Above 0 and below 1. */
static double uniform(simulation *run) { return ((double)(rd_mix(run->draws++) >> 12) + 0.5) * 0x1p-52; }

static double gaussian(simulation *run) {
    const double radius = sqrt(-2 * log(uniform(run)));
    return radius * cos(2 * M_PI * uniform(run));
}

static void fly_to(flight *particle, double z) {
    particle->x += particle->tx * (z - particle->z), particle->y += particle->ty * (z - particle->z), particle->z = z;
}

static void scatter(simulation *run, flight *particle, double strength) {
    particle->tx += gaussian(run) * strength / particle->p;
    particle->ty += gaussian(run) * strength / particle->p;
}

static raddle_status fire(rd_pile *signals, uint32_t channel, int32_t particle) {
    return rd_pile_append(signals, &(rd_signal){channel, particle}, sizeof(rd_signal));
}

/* False if the point, which is `depth` behind the sensor's middle, misses it. */
static bool pixel_at(const rd_velo_sensor *sensor, flight particle, double depth, uint32_t *pixel) {
    fly_to(&particle, sensor->origin[2] + depth);
    const double x = particle.x - sensor->origin[0], y = particle.y - sensor->origin[1];
    const double column = (x * sensor->along_u[0] + y * sensor->along_u[1]) / RD_VELO_PITCH;
    const double row = (x * sensor->along_v[0] + y * sensor->along_v[1]) / RD_VELO_PITCH;
    if (!(column >= 0 && column < RD_VELO_COLUMNS && row >= 0 && row < RD_VELO_ROWS)) return false;
    *pixel = (uint32_t)column << 8 | (uint32_t)row;
    return true;
}

/* Charge drifts aside a little from each depth of the sensor. */
static raddle_status cross_sensor(simulation *run, flight particle, uint32_t number) {
    for (int step = -2; step <= 2; step++) {
        flight charge = particle;
        charge.x += 0.005 * gaussian(run), charge.y += 0.005 * gaussian(run);
        uint32_t pixel;
        if (pixel_at(run->detector->sensors + number, charge, step * SENSOR_DEPTH / 5, &pixel))
            RD_TRY(fire(&run->made.pixels, RD_VELO_ID | number << 18 | pixel, particle.number));
    }
    return RADDLE_OK;
}

static raddle_status cross_velo(simulation *run, flight *particle, bool is_backward, int *modules) {
    const double origin = particle->z;
    for (int step = 0; step < RD_VELO_SENSORS; step++) {
        const int number = is_backward ? RD_VELO_SENSORS - 1 - step : step;
        const rd_velo_sensor *sensor = run->detector->sensors + number;
        uint32_t pixel;
        if ((sensor->origin[2] < origin) != is_backward || !pixel_at(sensor, *particle, 0, &pixel)) continue;
        fly_to(particle, sensor->origin[2]);
        if (!*modules) scatter(run, particle, IN_FOIL);
        if (uniform(run) < EFFICIENCY) {
            RD_TRY(cross_sensor(run, *particle, (uint32_t)number));
            ++*modules;
        }
        scatter(run, particle, IN_MODULE);
    }
    return RADDLE_OK;
}

/* `stations` receives a bit for each station with a hit. */
static raddle_status cross_ut(simulation *run, flight *particle, double charge, int *stations) {
    if (fabs(particle->tx) > 0.35 || fabs(particle->ty) > 0.3) return RADDLE_OK;
    fly_to(particle, 800);
    scatter(run, particle, AT_VELO_END);
    fly_to(particle, RD_UT_MIDDLE_Z - RD_KINK_LEVER((float)particle->ty));
    const double along_x = 1 + particle->tx * particle->tx,
                 kick = RD_KICK * rd_simple_field_integral((float)particle->ty);
    particle->tx -=
        run->detector->polarity * charge * kick / particle->p * along_x * sqrt(along_x + particle->ty * particle->ty);
    fly_to(particle, 1900);
    scatter(run, particle, BEFORE_UT);
    for (int layer = 0; layer < RD_UT_LAYERS; layer++) {
        fly_to(particle, run->detector->ut_z[layer]);
        const double column = (particle->x - run->detector->dx_dy[layer] * particle->y) / RD_SIMPLE_SECTOR_SIDE +
                              0.5 * RD_SIMPLE_UT_COLUMNS;
        const double row = particle->y / RD_SIMPLE_SECTOR_SIDE + 0.5 * RD_SIMPLE_UT_ROWS;
        const double quarters = column * 4 * RD_UT_STRIPS + gaussian(run) + 0.5;
        const bool is_inside =
            quarters >= 0 && quarters < 4 * RD_UT_STRIPS * RD_SIMPLE_UT_COLUMNS && row >= 0 && row < RD_SIMPLE_UT_ROWS;
        if (is_inside && hypot(particle->x, particle->y) > RD_BEAM_HOLE && uniform(run) < EFFICIENCY) {
            const uint32_t first_sector = ((uint32_t)layer * RD_SIMPLE_UT_ROWS + (uint32_t)row) * RD_SIMPLE_UT_COLUMNS;
            RD_TRY(fire(&run->made.strips, (first_sector << 11) + (uint32_t)quarters, particle->number));
            *stations |= 1 << layer / 2;
        }
        scatter(run, particle, IN_UT_LAYER);
    }
    return RADDLE_OK;
}

static raddle_status make_particle(simulation *run, raddle_true_vertex *origin) {
    const bool is_backward = uniform(run) < 0.3;
    const double eta = is_backward ? -1.6 - 2.2 * uniform(run) : 1.6 + 3.4 * uniform(run),
                 angle = 2 * M_PI * uniform(run);
    const double first_draw = uniform(run), pt = 50 - 220 * log(first_draw * uniform(run)),
                 charge = uniform(run) < 0.5 ? -1 : 1;
    const int32_t number = (int32_t)(run->made.particles.bytes / (int64_t)sizeof(raddle_particle));
    flight particle = {origin->x,      origin->y, origin->z, cos(angle) / sinh(eta), sin(angle) / sinh(eta),
                       pt * cosh(eta), number};
    int modules = 0, stations = 0;
    RD_TRY(cross_velo(run, &particle, is_backward, &modules));
    if (!is_backward) RD_TRY(cross_ut(run, &particle, charge, &stations));
    uint32_t traits = (modules >= 3 ? RADDLE_PARTICLE_IN_VELO : 0) | (stations == 3 ? RADDLE_PARTICLE_IN_UT : 0);
    if (traits == (RADDLE_PARTICLE_IN_VELO | RADDLE_PARTICLE_IN_UT) && particle.p > 2000)
        traits |= RADDLE_PARTICLE_LONG; /* slower ones stay in the magnet */
    origin->tracks += modules >= 3;
    const raddle_particle truth = {NULL,
                                   NULL,
                                   0,
                                   0,
                                   traits,
                                   (int32_t)charge * PION,
                                   (float)particle.p,
                                   (float)pt,
                                   (float)eta,
                                   (float)charge,
                                   (float)atan2(sin(angle), cos(angle)),
                                   {origin->x, origin->y, origin->z},
                                   (uint32_t)number,
                                   0};
    return rd_pile_append(&run->made.particles, &truth, sizeof truth);
}

static raddle_status make_event(simulation *run, raddle_track_reader *events) {
    const double first_draw = uniform(run);
    for (int left = 1 + (int)(0.5 * MOST_COLLISIONS * (first_draw + uniform(run))); left > 0; left--) {
        raddle_true_vertex origin = {0};
        origin.x = (float)(0.03 * gaussian(run)), origin.y = (float)(0.03 * gaussian(run)),
        origin.z = (float)(45 * gaussian(run));
        for (int particles = 5 + (int)(-45 * log(uniform(run))); particles > 0; particles--)
            RD_TRY(make_particle(run, &origin));
        RD_TRY(rd_pile_append(events->piles + RD_PILE_VERTICES, &origin, sizeof origin));
    }
    for (int left = NOISY_PIXELS; left > 0; left--) {
        const uint32_t sensor = (uint32_t)(uniform(run) * RD_VELO_SENSORS);
        RD_TRY(fire(&run->made.pixels,
                    RD_VELO_ID | sensor << 18 | (uint32_t)(uniform(run) * RD_VELO_COLUMNS * RD_VELO_ROWS), RD_NOISE));
    }
    const int sectors = RD_UT_LAYERS * RD_SIMPLE_UT_ROWS * RD_SIMPLE_UT_COLUMNS;
    for (int left = NOISY_STRIPS; left > 0; left--)
        RD_TRY(fire(&run->made.strips, (uint32_t)(uniform(run) * (sectors << 11)), RD_NOISE));
    events->has_particles = events->has_vertices = true;
    return rd_read_out(events, &run->made);
}

raddle_status rd_simulate_event(raddle_track_reader *events) {
    const int64_t number = events->position++;
    events->has_more = events->position < events->simulated_count;
    if (events->is_skipping) return RADDLE_OK;
    (void)snprintf(events->name, sizeof events->name, "simulated_%" PRId64, number);
    simulation run = {.detector = events->simulated, .draws = rd_hash(events->seed, &number, sizeof number)};
    const raddle_status status = make_event(&run, events);
    free(run.made.pixels.data), free(run.made.strips.data), free(run.made.particles.data);
    return status;
}
