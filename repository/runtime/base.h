#pragma once

/* The pointer in an iterator, which libstdc++'s debug mode wraps twice. */
#ifdef _GLIBCXX_DEBUG
#define RECOGNIZE_BASE(it) std::__niter_base(std::__niter_base(it))
#else
#define RECOGNIZE_BASE(it) (it.base())
#endif
