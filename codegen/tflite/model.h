#pragma once

#include "codegen/tflite/writer.h"
#include "model/base/error.h"
#include "model/program/program.h"

namespace binpoint::tflite {

/// The program as a TFLite file, with its loops unrolled. The file is of no use if this adds an error to the problems.
WrittenModel writeModel(const Program& program, Problems& problems);

} // namespace binpoint::tflite
