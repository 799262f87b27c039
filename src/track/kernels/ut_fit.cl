/* Fits three or four UT hits to a VELO track, and says how likely they are to be its own.
 *
 * The hits' offsets from the VELO line give three numbers: a shift in x, a bend, and through the tilted strips a shift
 * in y. The field makes a bend that points back to its kink. Scattering, which is a fifth as strong, makes shifts in x
 * and y alike, and mostly happens far upstream. So the bend, less the part that points upstream, gives the momentum;
 * and the miss at the kink and the shift in y, against what that momentum allows, give the likelihood. */
#include "track/kernels/field.h"
#include "track/kernels/ut_hits.cl"

#define FOR_LAYERS(layer)                                                                                              \
    RD_UNROLL                                                                                                          \
    for (int layer = 0; layer < RD_UT_LAYERS; layer++) /* NOLINT(bugprone-macro-*) */

/* A hit as one track sees it. z is in metres from the UT's middle, for single precision's sake. */
typedef struct {
    float offset, z, tilt, weight;
} ut_point;

typedef struct {
    float shift, bend, y_shift; /* the bend is in mrad */
    float miss_variance, y_variance, chi2;
} ut_line;

/* Weighted least squares. A point of no weight is left out. */
RD_FUNCTION ut_line fit_points(const ut_point *points, float lever) {
    float w = 0, z = 0, t = 0, u = 0;
    FOR_LAYERS (at) {
        const ut_point p = points[at];
        w += p.weight, z += p.weight * p.z, t += p.weight * p.tilt, u += p.weight * p.offset;
    }
    const float per_w = inverse_of(w);
    z *= per_w, t *= per_w, u *= per_w;
    float zz = 0, zt = 0, tt = 0, zu = 0, tu = 0;
    FOR_LAYERS (at) {
        const ut_point p = points[at];
        const float dz = p.z - z, dt = p.tilt - t, du = p.offset - u;
        zz += p.weight * dz * dz, zt += p.weight * dz * dt, tt += p.weight * dt * dt;
        zu += p.weight * dz * du, tu += p.weight * dt * du;
    }
    const float per_det = inverse_of(zz * tt - zt * zt), bend = (zu * tt - tu * zt) * per_det,
                lean = (tu * zz - zu * zt) * per_det;
    float chi2 = 0;
    FOR_LAYERS (at) {
        const ut_point p = points[at];
        const float residual = p.offset - u - bend * (p.z - z) - lean * (p.tilt - t);
        chi2 += p.weight * residual * residual;
    }
    const float arm = lever + z;
    const ut_line fit = {u - bend * z - lean * t,
                         bend,
                         -lean,
                         per_w + (arm * arm * tt - 2 * arm * t * zt + t * t * zz) * per_det,
                         zz * per_det,
                         chi2};
    return fit;
}

#define UPSTREAM 2.4F          /* metres from the UT to where most scattering happens */
#define LEAST_LIKELIHOOD 2e-5F /* below it, chance explains the hits better */

typedef struct {
    float likelihood, qop, chi2;
    ut_line line;
} verdict;

RD_FUNCTION verdict judge(float tx, float ty, float kick, const ut_point *points, float most_chi2) {
    const float lever = 0.001F * RD_KINK_LEVER(ty), slope = square_root(length_squared(tx, ty));
    const ut_line fit = fit_points(points, lever);
    const float qop = (UPSTREAM * fit.bend - fit.shift) * inverse_of((UPSTREAM - lever) * kick); /* per GeV */
    /* Scattering moves a track of 1 GeV by about 5 mm, and a steep one by more. Above 50 GeV, p is not measured. */
    const float per_p = rd_abs(qop) + 0.02F, moved = 5 * per_p * (1 + 3 * slope), blur = 0.02F + moved * moved;
    const float miss = fit.shift - lever * fit.bend;
    const float miss_weight = inverse_of(fit.miss_variance + blur), y_weight = inverse_of(fit.y_variance + blur);
    const float chi2 = miss * miss * miss_weight + fit.y_shift * fit.y_shift * y_weight +
                       fit.chi2 * inverse_of(1 + 30 * per_p * per_p);
    /* Scattering has long tails, as Student's distribution does. The spectrum of pt falls as a power. Three hits can
     * always be fitted, and a particle seldom leaves only three. */
    const float tail = inverse_of(1 + chi2 * (1 / 6.0F)), fall = inverse_of(per_p + 1.5F * slope),
                ratio = per_p * fall * fall;
    const float lightest =
        rd_smaller(rd_smaller(points[0].weight, points[1].weight), rd_smaller(points[2].weight, points[3].weight));
    const float prior = slope * slope * ratio * ratio * ratio * (lightest > 0 ? 1 : 0.02F);
    const float likelihood = prior * (tail * tail) * (tail * tail) * square_root(miss_weight * y_weight);
    const verdict found = {chi2 < most_chi2 ? likelihood : 0, 0.001F * qop, chi2, fit};
    return found;
}
