#pragma once

#include "model/import/keras/hdf5.h"
#include "model/import/keras/layer.h"

/// Hands each layer of a model its weights.
namespace binpoint::keras {

/// From an .h5 file, which has one list of weights for each of the model's outermost layers.
void assignListedWeights(Layer& model, const Hdf5Contents& file);

/// From a .keras archive, which files them under each layer's class and its number within that class.
void assignArchivedWeights(Layer& model, const Hdf5Contents& file);

} // namespace binpoint::keras
