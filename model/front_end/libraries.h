#pragma once

#include "model/compose/spectra.h"
#include "model/front_end/arguments.h"

namespace binpoint::front_end {

/// What a library's function does to a clip.
struct Recipe {
    op::Spectrum spectrum; ///< unpadded
    /// Sets the padding for a clip of so many samples. May be empty.
    std::function<void(op::Spectrum&, int samples)> pad;
    /// The layers after it, on [1, frames, bands]. Their state lasts from call to call if they are told so. May be
    /// empty.
    std::function<NodeId(Builder&, NodeId, bool carriesState)> finish;
    bool bandsFirst = false; ///< the library gives [bands, frames]
};

struct Library {
    const char* name;
    Recipe (*read)(Arguments&);
    const char* rateKey;
    const char* start; ///< the arguments that most people set, as JSON
};

const std::vector<Library>& libraries();

Recipe librosaSpectrum(Arguments& arguments);
Recipe librosaMel(Arguments& arguments);
Recipe librosaCepstrum(Arguments& arguments);
Recipe torchSpectrum(Arguments& arguments);
Recipe torchMel(Arguments& arguments);
Recipe torchCepstrum(Arguments& arguments);
Recipe kaldiBands(Arguments& arguments);
Recipe kaldiCepstrum(Arguments& arguments);
Recipe speechFeaturesBands(Arguments& arguments);
Recipe speechFeaturesCepstrum(Arguments& arguments);
Recipe tensorFlowSignal(Arguments& arguments);
Recipe tensorFlowMfcc(Arguments& arguments);
Recipe microFrontEnd(Arguments& arguments);

// What several of them share.

/// "power": 1 or 2.
op::Spectrum::Kind readPower(Arguments& arguments, int fallback);
/// The window's name without a module before it or "_window" after it; "boxcar" for None.
std::string readWindowName(Arguments& arguments, const char* key, const char* fallback);
/// "log": "db", with the library's limit below the peak unless "top_db" says otherwise; or the offset of ln(x +
/// offset).
void readLog(Arguments& arguments, Recipe& recipe, const QJsonValue& fallback, const QJsonValue& topDb);
/// Multiplies each row by its factor.
Array scaledRows(Array rows, const std::function<double(int)>& factorOf);
/// Adds a product with these rows to the recipe's layers.
void appendTransform(Recipe& recipe, Array rows);

} // namespace binpoint::front_end
