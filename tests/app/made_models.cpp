#include "tests/app/made_models.h"

#include "model/base/error.h"
#include "model/base/limits.h"

#include <onnx/defs/parser.h>

#include <cstring>

namespace binpoint::test {

void writeOnnxModel(const Path& path, const std::string& graph)
{
    const std::string text = "<ir_version: 8, opset_import: [\"\" : 13]>\n" + graph;
    onnx::ModelProto model;
    if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK())
        throw std::logic_error(status.ErrorMessage());
    writeFile(path, model.SerializeAsString());
}

void writeDeepModel(const Path& path, int nodes)
{
    const int blocks = nodes / 4;
    std::string body;
    for (int i = 0; i < blocks; ++i)
        body += fmt::format("a{0} = MatMul(x{0}, w) b{0} = Tanh(a{0}) c{0} = MatMul(b{0}, w) x{1} = Add(x{0}, c{0})\n",
                            i, i + 1);
    writeOnnxModel(
        path,
        fmt::format("deep (float[1, 2] x0) => (float[1, 2] x{}) <float[2, 2] w = {{0.1, -0.2, 0.3, 0.1}}> {{ {} }}",
                    blocks, body));
}

void retrain(const Path& path)
{
    onnx::ModelProto model;
    if (!model.ParseFromString(readFile(path, limits::modelBytes)))
        refuse("{} is no ONNX model", pathToText(path));
    for (onnx::TensorProto& tensor : *model.mutable_graph()->mutable_initializer()) {
        if (tensor.data_type() != onnx::TensorProto::FLOAT || tensor.dims_size() < 2)
            continue;
        std::string& bytes = *tensor.mutable_raw_data();
        std::vector<float> values(bytes.size() / sizeof(float));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        for (std::size_t i = 0; i < values.size(); i += 3)
            values[i] *= 0.95F;
        std::memcpy(bytes.data(), values.data(), bytes.size());
    }
    writeFile(path, model.SerializeAsString());
}

} // namespace binpoint::test
