// Ingot for C++17: a typed layer over ingot.h that needs neither exceptions nor RTTI.
//
// Include this file, not its parts. Start at ingot::world; docs/cpp.md is the manual. The rules of
// ingot.h about threads, callbacks and pointers hold here too. Names in ingot::detail, and macros
// that begin with INGOT_DETAIL_, may change in any release.
#ifndef INGOT_HPP
#define INGOT_HPP

#include "cpp/profile.hpp"
#include "cpp/world.hpp"

#endif
