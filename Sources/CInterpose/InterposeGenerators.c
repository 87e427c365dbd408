// The C library's seeded generators, such as `rand` and `drand48`. They keep their state for the whole
// process, so each run would go on where the last one stopped. A run has its own instead, which begins
// from the seed that the process gave last, and gives the numbers that the real one would.
#include "Internal.h"

#if STILLWATER_INTERPOSED

typedef struct {
  struct random_data additive;
  char additive_state[128];
  struct drand48_data congruential;
  bool is_seeded;
} Generators;

_Static_assert(sizeof(Generators) <= STILLWATER_GENERATORS_SIZE, "The run makes too little room.");

#define UNSEEDED INT64_MIN
static unsigned additive_seed = 1;
static long congruential_seed = UNSEEDED;

/// Null outside a run, and in a static's initializer, which is no part of any one run.
static Generators *own_generators(void) {
  if (!stillwater_thread.run || stillwater_thread.section_depth) return NULL;
  PAUSE_CAPTURE;
  Generators *own = stillwater_random_hooks.generators(run);
  if (own->is_seeded) return own;
  own->is_seeded = true;
  initstate_r(__atomic_load_n(&additive_seed, __ATOMIC_RELAXED), own->additive_state,
              sizeof own->additive_state, &own->additive);
  long seed = __atomic_load_n(&congruential_seed, __ATOMIC_RELAXED);
  if (seed != UNSEEDED) srand48_r(seed, &own->congruential);
  return own;
}

#define SEED(name, Seed, reentrant, kind)                              \
  void name(Seed seed) {                                               \
    Generators *own = own_generators();                                \
    if (own) return (void)reentrant(seed, &own->kind);                 \
    __atomic_store_n(&kind##_seed, seed, __ATOMIC_RELAXED);            \
    REAL(name)(seed);                                                  \
  }

SEED(srand, unsigned, srandom_r, additive)
SEED(srandom, unsigned, srandom_r, additive)
SEED(srand48, long, srand48_r, congruential)

#define DRAW(Result, name, Number, reentrant, kind) \
  Result name(void) {                               \
    Generators *own = own_generators();             \
    if (!own) return REAL(name)();                  \
    Number number;                                  \
    reentrant(&own->kind, &number);                 \
    return number;                                  \
  }

DRAW(int, rand, int32_t, random_r, additive)
DRAW(long, random, int32_t, random_r, additive)
DRAW(double, drand48, double, drand48_r, congruential)
DRAW(long, lrand48, long, lrand48_r, congruential)
DRAW(long, mrand48, long, mrand48_r, congruential)
#endif
