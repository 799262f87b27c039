/* How the magnet's fringe field and the material act on a track between the VELO and the UT. The simulation uses this
 * too. */
#ifndef RD_TRACK_FIELD_H
#define RD_TRACK_FIELD_H

#define RD_UT_MIDDLE_Z 2484.6F
#define RD_BEAM_HOLE 33.0F  /* its radius in the UT */
#define RD_KICK 299.792458F /* MeV of momentum across the field, for each T m */
#define RD_DEFLECTION_UNIT                                                                                             \
    24.868F /* mm: over the deflection table's factor, how far the field moves a track of 1 GeV */

/* The field acts as one kink in x, this far before the UT's middle. Steep tracks meet it sooner. */
#define RD_KINK_LEVER(ty) (705.0F + 5000.0F * (ty) * (ty))

#endif
