/* Makes call number `which` of clblast_calls.h in one type: on the reference CBLAS, or on CLBlast. */
#define SPELT(small, capital) small
#define CALL(name, ...)                                                                                                \
    if (!which--) return JOIN(cblas_, LETTER, name)(__VA_ARGS__), #name;
#define ARRAY(number) ((REAL *)host[number] + (ptrdiff_t)(1 + IS_COMPLEX) * ((number) + 1))
#if IS_COMPLEX
#define SCALAR(real, imaginary) ((REAL[]){real, imaginary})
#else
#define SCALAR(real, imaginary) (real)
#endif

static const char *JOIN(on_host_, LETTER, )(int which) {
#include "clblast_calls.h"
    return NULL;
}

#undef SPELT
#undef CALL
#undef ARRAY
#define SPELT(small, capital) capital
#define CALL(name, ...)                                                                                                \
    if (!which--) return JOIN(CLBlast, LETTER, name)(__VA_ARGS__, &queue, event);
#define ARRAY(number) buffers[number], (number) + 1
#if IS_COMPLEX
#undef SCALAR
#define SCALAR(real, imaginary) ((JOIN(cl_, REAL, 2)){{real, imaginary}})
#endif

static CLBlastStatusCode JOIN(on_device_, LETTER, )(int which, cl_event *event) {
#include "clblast_calls.h"
    return CLBlastUnknownError;
}

#undef SPELT
#undef CALL
#undef ARRAY
#undef SCALAR
