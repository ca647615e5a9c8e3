#pragma once

#include "model/project/project.h"

#include <QJsonObject>

/// A case is a folder with model files, their inputs (input.npy or .npz) and the framework's own outputs for them
/// (expected.npy or .npz).
namespace binpoint::test {

/// Adds a data row with the column "path", a QString, for each model file in the cases below the folder.
/// Cases without expected outputs are left out.
void addModelRows(const Path& folder);

/// Adds the column "path", and a row for each case that 8 bits throughout get wrong. Its case.json says what is right.
void addHardCaseRows();

/// Adds the column "path", and a row for each of the corpus's published models.
void addPublishedRows();

/// The case's case.json; empty if it has none.
QJsonObject caseFacts(const Path& modelFile);

/// With the state, constants and cut that its facts name. Free axes take their lengths from the case's inputs.
Model importCase(const Path& modelFile);
Dataset caseInputs(const Path& modelFile, const Graph& graph);
/// In the model's order.
std::vector<Array> caseOutputs(const Path& modelFile);

/// Calibrated on the case's calib.npy or .npz.
Project quantizedCase(const Path& modelFile, const Choices& choices = {});

/// The largest error in any output, as a share of that output's largest expected value. Infinite if the outputs differ
/// in number or size.
double relativeError(const std::vector<Array>& outputs, const std::vector<Array>& expected);

/// Over all outputs, in decibels.
double sqnrOf(const std::vector<Array>& outputs, const std::vector<Array>& reference);

/// That of the worst output.
double worstSqnr(const std::vector<Array>& outputs, const std::vector<Array>& reference);

std::vector<Array> fixedOutputs(const Project& project, const Dataset& raw);

} // namespace binpoint::test
