find_package(fmt REQUIRED)

hordewire_layer(. PUBLIC fmt::fmt Threads::Threads)
