#pragma once

#include "model/project/project.h"

#include <QString>

namespace binpoint::test {

/// Adds the column "name", and a row for each trained case of the corpus's signals.
void addSignalRows();

/// One of those, read from its raw recordings.
struct SignalCase {
    explicit SignalCase(const QString& name);

    Project quantized(const Choices& choices = {}) const;

    Model model;
    Dataset calibration;
    Dataset test;
    Array expected;
    double peerSqnrDb = 0;
};

/// A WAV file of whole numbers, or with 32 bits of floats. The channels are interleaved.
std::string wavBytes(const std::vector<float>& samples, int rate, int channels = 1, int bits = 16);
std::vector<float> tone(double hertz, int rate, int length, double level = 0.5);

} // namespace binpoint::test
