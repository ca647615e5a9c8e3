#pragma once

#include "codegen/target/board.h"
#include "model/base/error.h"
#include "model/base/files.h"
#include "model/base/names.h"
#include "model/program/program.h"

namespace binpoint {

enum class ExportFormat { C, Nnom, Tflite, Nnef, Onnx, Arduino };
inline constexpr EnumNames<ExportFormat, 6> exportFormatNames{{"c", "nnom", "tflite", "nnef", "onnx", "arduino"}};

/// Whether it holds Binpoint's own C.
constexpr bool writesC(ExportFormat format)
{
    return format == ExportFormat::C || format == ExportFormat::Arduino;
}

enum class Optimize { Speed, Size, Ram };
inline constexpr EnumNames<Optimize, 3> optimizeNames{{"speed", "size", "ram"}};

enum class Layout { Hwc, Chw };
inline constexpr EnumNames<Layout, 2> layoutNames{{"hwc", "chw"}};

struct ExportOptions {
    ExportFormat format = ExportFormat::C;
    Target target = Target::Portable;
    std::string name = "model"; ///< as the user gave it; exporters make an identifier of it
    bool split = false;
    bool externalWeights = false;
    Optimize optimize = Optimize::Speed;
    std::optional<Layout> layout; ///< unset: the model's own
    std::optional<int> stream;    ///< steps of time that one push takes
    std::optional<Board> board;   ///< its target is the export's
    /// The C gets the fastest schedule whose arena fits, or if there is none, the smallest.
    std::optional<std::int64_t> maxRamBytes;
    bool inputRows = false; ///< the firmware hands over the input row by row

    bool operator==(const ExportOptions&) const = default;
};

} // namespace binpoint
