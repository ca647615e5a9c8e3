#include "model/data/output_file.h"

#include "model/data/csv.h"
#include "model/data/numpy.h"

namespace binpoint {

std::string outputFileBytes(const Path& path, const Graph& graph, std::vector<Array> outputs)
{
    if (path.extension() == ".npy")
        return npyBytes(outputs.front());
    std::vector<NamedArray> named;
    for (Array& array : outputs)
        named.push_back({graph.outputs[named.size()].name, std::move(array)});
    return path.extension() == ".csv" ? csvBytes(named) : npzBytes(named);
}

} // namespace binpoint
