#pragma once

#include "model/import/tflite/tflite_file.h"

namespace binpoint::tflite {

/// Refuses a field of the operator's options that is set, but neither read nor harmless. That covers the tables and
/// fields which schema.fbs leaves out. `read` is the table that the operator's conversion asked for, if any.
void refuseUnreadOptions(const TfliteFile& file, const schema::Operator& op, schema::Options read);

} // namespace binpoint::tflite
