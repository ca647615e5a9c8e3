#pragma once

#include "model/base/files.h"
#include "model/data/onnx_tensor.h"
#include "model/graph/shape.h"

#include <map>
#include <memory>
#include <optional>
#include <string_view>

/// An ONNX file as plain data, so that nothing else needs protobuf.
namespace binpoint::onnx_import {

struct FileGraph;

struct Attribute {
    std::vector<double> numbers;
    std::vector<std::string> texts;
    std::optional<Tensor> tensor;
    std::shared_ptr<const FileGraph> graph;
    std::string reference;        ///< in a function: the caller's attribute that this one stands for
    mutable bool wasRead = false; ///< one that is left unread gets its node refused
};

struct FileNode {
    std::string name;
    std::string op; ///< with its domain in front, unless that is ONNX's own
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::map<std::string, Attribute> attributes;
    std::string overload; ///< tells functions of one name apart

    bool has(const std::string& attribute) const { return attributes.contains(attribute); }
    /// These note the attribute as read. They refuse one of another kind, or that is missing and has no fallback.
    const Attribute& attribute(const std::string& attribute) const;
    int integer(const std::string& attribute, std::optional<int> fallback = {}) const;
    float real(const std::string& attribute, std::optional<float> fallback = {}) const;
    std::string text(const std::string& attribute, const std::string& fallback) const;
    std::vector<int> integers(const std::string& attribute, std::vector<int> fallback = {}) const;
    /// A text that has to be one of the choices. The first is the default.
    std::string choice(const std::string& attribute, const std::vector<std::string>& choices) const;
    /// Declares that the attribute, if it is there, cannot change this node's results.
    void disregard(const std::string& attribute) const;
};

struct FileInput {
    std::string name;
    ElementType type;
    std::optional<Shape> shape;       ///< -1 where free
    std::vector<std::string> symbols; ///< by axis: the name of a free one
};

struct FileGraph {
    std::vector<FileInput> inputs; ///< without those that have an initializer
    std::map<std::string, Tensor> initializers;
    std::vector<FileNode> nodes;
    std::vector<std::string> outputs;
};

struct FileFunction {
    FileGraph body;
    std::map<std::string, Attribute> defaults;
    int opset = 0; ///< 0 if it names none of ONNX's own
};

struct File {
    int opset = 0;
    std::string producer;
    FileGraph graph;
    std::map<std::pair<std::string, std::string>, FileFunction> functions; ///< by FileNode's op and overload
    std::vector<Path> externalFiles;
    std::vector<std::pair<std::string, std::string>> properties;

    /// Null unless the node calls one.
    const FileFunction* functionOf(const FileNode& node) const;
};

/// Refuses bytes that are no ONNX model, and external data that is missing or lies outside the folder.
File parseFile(std::string_view bytes, const Path& folder);

} // namespace binpoint::onnx_import
