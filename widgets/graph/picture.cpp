#include "widgets/graph/picture.h"

#include "widgets/look/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>

#include <cmath>

namespace binpoint::ui {
namespace {

void paintWhole(const Scene& scene, QPaintDevice& device, double scale)
{
    QPainter painter(&device);
    painter.scale(scale, scale);
    painter.translate(-scene.bounds().topLeft());
    painter.fillRect(scene.bounds(), Colors::current().surface);
    scene.paint(painter, scene.bounds(), scale);
}

} // namespace

std::string svgBytes(const Scene& scene)
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setTitle("Binpoint graph");
    generator.setDescription({});
    generator.setResolution(96);
    generator.setSize(scene.bounds().size().toSize());
    generator.setViewBox(QRectF({}, scene.bounds().size()));
    paintWhole(scene, generator, 1);
    return buffer.data().toStdString();
}

std::string pngBytes(const Scene& scene)
{
    constexpr double longestSide = 32'000; // QPainter's limit
    constexpr double mostPixels = 50e6;
    const QSizeF size = scene.bounds().size();
    const double scale = std::min({2.0, longestSide / std::max(size.width(), size.height()),
                                   std::sqrt(mostPixels / size.width() / size.height())});
    QImage image((size * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    image.fill(Colors::current().surface);
    paintWhole(scene, image, scale);
    QBuffer buffer;
    image.save(&buffer, "PNG");
    return buffer.data().toStdString();
}

} // namespace binpoint::ui
