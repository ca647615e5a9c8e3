#pragma once

#include "model/data/dataset.h"
#include "model/import/model.h"

/// A case is a folder with model files, their inputs (input.npy or .npz) and the framework's own outputs for them
/// (expected.npy or .npz).
namespace binpoint::test {

/// Adds a data row with the column "path", a QString, for each model file in the cases below the folder.
/// Cases without expected outputs are left out.
void addModelRows(const Path& folder);

/// Free axes take their lengths from the case's inputs.
Model importCase(const Path& modelFile);
Dataset caseInputs(const Path& modelFile, const Graph& graph);
/// In the model's order.
std::vector<Array> caseOutputs(const Path& modelFile);

/// The largest error in any output, as a share of that output's largest expected value. Infinite if the outputs differ
/// in number or size.
double relativeError(const std::vector<Array>& outputs, const std::vector<Array>& expected);

/// Over all outputs, in decibels.
double sqnrOf(const std::vector<Array>& outputs, const std::vector<Array>& reference);

} // namespace binpoint::test
