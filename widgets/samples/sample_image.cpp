#include "widgets/samples/sample_image.h"

#include "widgets/look/theme.h"

#include <cmath>

namespace binpoint::ui {
namespace {

/// Gives each value its place in the range of all, from 0 to 1.
auto levelsOf(const Array& array)
{
    const auto [low, high] = std::ranges::minmax(array.values);
    return
        [low = double{low}, span = std::max(double{high} - low, 1e-30)](float value) { return (value - low) / span; };
}

} // namespace

Array asPlanes(const Graph& graph, const Port& port, std::span<const float> values)
{
    Array array{graph[port.node].shape, {values.begin(), values.end()}};
    std::ranges::replace_if(
        array.values, [](float value) { return !std::isfinite(value); }, 0.0F);
    if (port.channelAxis == 1)
        array = transposed(array, channelsLastOrder(graph[port.node].rank()));
    Shape shape = withoutOnes(array.shape);
    if (shape.size() == 1 && graph[port.node].is<op::Input>()) // a flat input may get its axes from the first layer
        if (const std::vector<NodeId> users = graph.readers()[port.node];
            users.size() == 1 && graph[users[0]].is<op::Reshape>())
            shape = withoutOnes(graph[users[0]].shape);
    if (shape.size() > 3) // a film's frames, one below the other
        shape = {static_cast<int>(elementCount({shape.begin(), shape.end() - 2})), shape.rbegin()[1], shape.back()};
    shape.resize(3, 1);
    array.shape = shape;
    return array;
}

SamplePicture::Look likeliestLook(const Array& planes)
{
    using Look = SamplePicture::Look;
    constexpr int mostBars = 64;
    constexpr int mostTraces = 9;
    const auto [shorter, longer] = std::minmax(planes.shape[0], planes.shape[1]);
    if (planes.shape[2] > 1)
        return Look::Picture;
    if (shorter == 1)
        return longer <= mostBars ? Look::Bars : Look::Traces;
    if (planes.shape[1] <= mostTraces && planes.shape[0] > 2 * planes.shape[1])
        return Look::Traces;
    // Pixels are whole numbers, or else scaled to about 1. Decibels and cepstra are neither.
    const auto [low, high] = std::ranges::minmax(planes.values);
    const bool arePixels = (low > -3 && high < 4) || std::ranges::all_of(planes.values, [](float value) {
                               return value >= 0 && value == std::floor(value);
                           });
    return arePixels && longer <= 1.6 * shorter ? Look::Picture : Look::Spectrogram;
}

QImage pictureImage(const Array& planes)
{
    const auto levelOf = levelsOf(planes);
    const int channels = planes.shape[2];
    const int next = channels == 3 || channels == 4 ? 1 : 0;
    QImage image(planes.shape[1], planes.shape[0], QImage::Format_RGB32);
    for (int pixel = 0; pixel < image.width() * image.height(); ++pixel) {
        const auto level = [&](int channel) {
            return qRound(255 * levelOf(planes.values[pixel * channels + channel]));
        };
        image.setPixel(pixel % image.width(), pixel / image.width(), qRgb(level(0), level(next), level(2 * next)));
    }
    return image;
}

QImage spectrogramImage(const Array& planes)
{
    constexpr std::array<QRgb, 5> ramp{0x1a1040, 0x31598c, 0x21918c, 0x6ecd5a, 0xfde725}; // ever lighter
    const auto levelOf = levelsOf(planes);
    QImage image(planes.shape[0], planes.shape[1], QImage::Format_RGB32);
    for (int step = 0; step < image.width(); ++step)
        for (int band = 0; band < image.height(); ++band) {
            const double place = levelOf(planes.values[step * image.height() + band]) * (ramp.size() - 1);
            const auto stop = std::min(static_cast<std::size_t>(place), ramp.size() - 2);
            image.setPixel(step, image.height() - 1 - band,
                           mixed(ramp[stop], ramp[stop + 1], place - static_cast<double>(stop)).rgb());
        }
    return image;
}

QColor classColor(int index)
{
    constexpr std::array<QRgb, 8> palette{0x2a303b, 0x56b4e9, 0xe69f00, 0x009e73,
                                          0xcc79a7, 0xf0e442, 0x0072b2, 0xbbbbbb};
    constexpr int hueStep = 137; // neighbours get hues far apart
    return index < std::ssize(palette) ? QColor(palette[index])
                                       : QColor::fromHsv(index % 360 * hueStep % 360, 150, 215);
}

} // namespace binpoint::ui
