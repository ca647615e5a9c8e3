#pragma once

#include "model/data/samples.h"

namespace binpoint {

/// By its ending: WAV or FLAC.
bool isSound(const Path& path);
/// Whether it is such a file, or a folder with one below it.
bool holdsSound(const Path& path);

struct Sound {
    std::vector<float> samples; ///< from -1 up to 1, with the channels mixed down
    int rate = 0;
    int fileRate = 0;
    int channels = 1;
    bool wasClipped = false;
    bool isCutShort = false; ///< the file ends before its header says
};

/// At that rate, or with 0 at its own.
Sound readSound(const Path& path, int rate);

/// Each file gives one clip, cut or filled with zeros, or with a hop all of its windows. Subfolders are the classes.
Samples readSounds(const std::vector<Path>& paths, const WantedSamples& wanted);

} // namespace binpoint
