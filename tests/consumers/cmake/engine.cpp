// Usage: engine PLUGIN HOST:PORT
// Loads and unloads a plug-in, as a game engine's editor does after each build.

#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  for (int round = 1; round <= 3; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin) {
      std::fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    const auto count = reinterpret_cast<size_t (*)(const char*)>(dlsym(plugin, "count_agents"));
    const size_t agents = count(argv[2]);
    dlclose(plugin);
    const bool is_gone = !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD);
    std::printf("%zu agents; the plug-in %s\n", agents, is_gone ? "is unloaded" : "stays loaded");
    if (agents == 0 || !is_gone) return 1;
  }
}
