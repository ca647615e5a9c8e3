#pragma once

#include "model/graph/graph.h"

#include <map>

namespace binpoint::test {

/// By name: small graphs whose ranks, shapes or scales lie beyond what some runtime's operator takes.
const std::map<std::string, Graph>& awkwardGraphs();

} // namespace binpoint::test
