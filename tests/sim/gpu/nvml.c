/* UCX's CUDA module links this one function of libnvidia-ml.so.1, and copes without the rest. */
const char *nvmlErrorString(int error);

const char *nvmlErrorString(int error) {
  (void)error;
  return "NVML is not simulated";
}
