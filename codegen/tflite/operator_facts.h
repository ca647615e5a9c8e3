#pragma once

#include <tflite_schema/schema_generated.h>

namespace binpoint::tflite {

struct OperatorFacts {
    const char* resolverName; ///< TFLite Micro's resolver registers it with Add and this name
    int floatVersion = 1;
    int int8Version = 2;
    bool isInArduino = true; ///< the library, whose last release is older
};

/// Of an operator that the exporter writes. TFLite Micro has them all.
const OperatorFacts& factsOf(schema::Code code);

} // namespace binpoint::tflite
