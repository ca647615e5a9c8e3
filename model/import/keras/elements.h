#pragma once

#include "model/import/keras/call.h"

/// Follows dtypes through a model, as far as they change its arithmetic.
namespace binpoint::keras {

/// Refuses a dtype that is not made of plain numbers. No dtype means reals.
Elements elementsOf(const QString& dtype);

/// The dtype that a layer computes in, or that an input has. Empty if the file gives none.
QString dtypeOf(const Layer& layer);

/// Refuses a cast that would round or wrap a value which is computed at run time.
Tensor castTo(Builder& builder, Tensor tensor, Elements elements);

/// What the call's results hold. Refuses a call whose types ask for other arithmetic than that of reals.
Elements resultElements(const Call& call);

} // namespace binpoint::keras
