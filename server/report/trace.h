#pragma once

#include <ostream>

#include "sim/commands/simulation.h"

namespace hordewire {

void write_trace_header(std::ostream& out);
/// A CSV row for each agent, in order of id.
void write_trace_rows(std::ostream& out, const Simulation& simulation);

}  // namespace hordewire
