// A scope guard for runup. C++11 or later; needs no MPI or Kokkos header.
#ifndef RUNUP_RUNUP_HPP
#define RUNUP_RUNUP_HPP

#include <runup/runup.h>

#include <exception>
#include <stdexcept>
#include <string>

namespace runup {

class Error : public std::runtime_error {
public:
  Error(runup_status status, const std::string &message)
      : std::runtime_error(message), status_(status) {}
  runup_status status() const noexcept {
    return status_;
  }

private:
  runup_status status_;
};

// Calls runup_init, and runup_finalize when the scope ends. Declare it before the program's Views:
// they are then destroyed while Kokkos still runs. If init fails, every rank finalizes and throws
// Error.
class ScopeGuard {
public:
  ScopeGuard() : ScopeGuard(runup_init(nullptr, nullptr, nullptr)) {}
  explicit ScopeGuard(const runup_options &options)
      : ScopeGuard(runup_init(nullptr, nullptr, &options)) {}
  ScopeGuard(int &argc, char **&argv) : ScopeGuard(runup_init(&argc, &argv, nullptr)) {}
  ScopeGuard(int &argc, char **&argv, const runup_options &options)
      : ScopeGuard(runup_init(&argc, &argv, &options)) {}

  // Takes over a start that the caller made: ScopeGuard guard(runup_init_comm(comm, ...));
  explicit ScopeGuard(runup_status started) {
    if (started == RUNUP_OK)
      return;
    const std::string message = runup_last_error();
    runup_finalize();
    throw Error(started, message);
  }

  // An exception may be one rank's alone, and runup_finalize would then wait for the others for
  // ever. So in a job of several ranks it is left to the handler: MPI_Abort, or runup_finalize.
  ~ScopeGuard() {
    if (exceptions() <= exceptions_at_start_ || runup_query()->size <= 1)
      runup_finalize();
  }

  ScopeGuard(const ScopeGuard &) = delete;
  ScopeGuard &operator=(const ScopeGuard &) = delete;

private:
  static int exceptions() noexcept {
#ifdef __cpp_lib_uncaught_exceptions
    return std::uncaught_exceptions();
#else
    return std::uncaught_exception() ? 1 : 0;
#endif
  }

  int exceptions_at_start_ = exceptions();
};

} // namespace runup

#endif
