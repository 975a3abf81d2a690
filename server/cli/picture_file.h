#pragma once

#include "base/program.h"
#include "server/cli/verbs.h"
#include "server/report/picture.h"
#include "sim/import/scene/scene_file.h"

namespace hordewire {

/// What `--svg`, `--view` and `--heights` ask for.
class PictureFile {
 public:
  MaybeFault open(const PictureFlags& flags) {
    if (!flags.view.empty()) {
      const Vec2 center{flags.view[0], flags.view[1]};
      const double radius = flags.view[2];
      if (!Rect::around({}, kMaxCoordinateM).contains(center) || !(radius >= 0.1) ||
          radius > kMaxCoordinateM) {
        return invalid("--view", "needs a point in the world and a radius from 0.1 to 16384");
      }
      view_ = Rect::around(center, radius);
    }
    if (!flags.heights.empty()) heights_ = {flags.heights[0], flags.heights[1]};
    if (!(heights_.min <= heights_.max))
      return invalid("--heights", "needs the lowest height, and then the highest");
    return file_.open(flags.path);
  }

  MaybeFault draw(const Simulation& simulation, std::string_view title, bool y_down,
                  const Trails& trails = {}) {
    if (file_) write_picture(file_.stream(), simulation, {title, y_down, view_, trails, heights_});
    return file_.close();
  }

 private:
  OutputFile file_;
  Rect view_;
  HeightRange heights_;
};

}  // namespace hordewire
