#pragma once

#include "model/graph/graph.h"

/// The passes, one to a file. deploy() says in which order they run.
namespace binpoint::passes {

/// Drops what no output needs, and puts the inputs first, the constants next, and each state as late as it can stand.
void dropDeadNodes(Graph& graph);

/// Gives arithmetic with a constant one spelling: an Add, a Multiply or a clamp, with the constant second.
void simplifyArithmetic(Graph& graph);

/// Makes a state of each part of one that is only taken apart when it is read and put together again when it is
/// written.
void splitStates(Graph& graph);

/// Gives a Spectrum the framing before it, and the squares, bands and logarithm after it.
void fuseSpectra(Graph& graph);

/// Makes one node of a Swish, HardSwish, GELU or Mish that is spelled out.
void recogniseCurves(Graph& graph);

/// Makes one node of a layer or RMS normalisation that is spelled out.
void recogniseNormalizations(Graph& graph);

/// Delays each Transpose until a node needs it, so that those between convolutions cancel.
void cancelTransposes(Graph& graph);

/// Folds scales and offsets, and so batch norm, into the weights before or after them.
void foldScales(Graph& graph);

/// Makes ReLU and its capped forms part of the node that computes their values.
void fuseClamps(Graph& graph);

/// Makes padding before a convolution, and cropping after it, part of its window.
void fuseWindows(Graph& graph);

/// Lets a TopK take its indices from the scores before a softmax or sigmoid, whose rounding would make them tie.
void rankBeforeCurves(Graph& graph);

/// Gives every output a computed node of its own.
void separateOutputs(Graph& graph);

/// Marks the nodes between a square and the root, logarithm or division that it leads to, and their neighbours.
void markSquares(Graph& graph);

/// Marks the inside of recurrent cells that are written out step by step, or that take one step in each call.
void markUnrolledCells(Graph& graph);

/// Gives each node a unique name. A saved layer of the imported graph that has vanished joins the node before it.
void nameNodes(Graph& graph, const Graph& imported);

} // namespace binpoint::passes
