#pragma once

/// Unused template parameters that absorb the View types of a call such as
/// `KokkosBlas::nrm2<Space, View>(space, x)`. Without them those types would start the parameter
/// pack of the first View, and the overload would not match.
#define INLAY_EXPLICIT_VIEWS class = void, class = void, class = void
