#pragma once

#include "model/base/progress.h"
#include "model/import/model.h"

#include <QRectF>

namespace binpoint {

enum class LayerKind { Input, Weighted, Pooling, Activation, Merge, Recurrent, Movement, Unsupported };
inline constexpr EnumNames<LayerKind, 8> layerKindNames{
    {"Input", "Weights", "Pooling", "Activation", "Merge", "Recurrent", "Movement", "Unsupported"}};

/// 0xRRGGBB, from a palette that colour-blind people can tell apart.
std::uint32_t layerKindColor(LayerKind kind);

/// A network as boxes and arrows, from top to bottom.
struct Diagram {
    static constexpr double boxWidth = 210;
    static constexpr double boxHeight = 40;
    static constexpr double captionHeight = 22; ///< below each box, for its tensor's shape and format

    struct Box {
        std::string name;
        std::string operation;
        std::string shape; ///< empty where unknown
        LayerKind kind = LayerKind::Movement;
        std::optional<NodeId> node; ///< the deployed node that it is, or became part of
        std::string layer;          ///< the saved layer that it is, or came from
        std::vector<NodeId> parts;  ///< the deployed nodes that began as it
        QRectF rect;

        // Only in a diagram that `folded` made.
        std::vector<int> members; ///< the boxes of the whole diagram that it stands for
        std::optional<int> block; ///< that it is the fold of; its shape and its node are then those of the last member
        int frame = -1;           ///< the innermost round it

        double height() const { return block ? boxHeight + 15 : boxHeight; }
    };

    /// Stands round a block that is open.
    struct Frame {
        static constexpr double titleHeight = 20;

        std::string name;
        std::string kind;
        int block = 0;
        int parent = -1; ///< an earlier frame
        QRectF rect;
    };

    struct Arrow {
        int from = 0;
        int to = 0;
        bool feedback = false;      ///< carries a state to the next step or call
        std::vector<QPointF> curve; ///< a start, then three points for each cubic Bézier piece; the head comes after
        QPointF tip;
    };

    std::vector<Box> boxes;
    std::vector<Arrow> arrows;
    std::vector<Frame> frames;
    QSizeF size;
};

/// One box for each of Graph::layers.
Diagram deployedDiagram(const Graph& graph);

/// One box for each of Model::savedLayers, tied to the nodes of the deployed graph if there is one.
Diagram savedDiagram(const Model& model, const Graph* deployed);

/// Places the boxes and routes the arrows with Graphviz. Refuses, naming the package, if `dot` is missing.
Diagram laidOut(Diagram diagram, const Progress& progress = {});

} // namespace binpoint
