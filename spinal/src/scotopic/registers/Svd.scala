package scotopic.registers

import scotopic.isa.Boards
import spinal.lib.bus.regif.{AccessType, BusIf, Field, RegSlice}

/** Writes a register map as CMSIS-SVD, which RegIf has no generator for. */
object Svd {
  private def text(tag: String, value: Any): String =
    s"<$tag>${value.toString.replace("&", "&amp;").replace("<", "&lt;")}</$tag>"

  private def group(tag: String, children: Seq[String]): String =
    (s"<$tag>" +: children.flatMap(_.linesIterator).map("  " + _) :+ s"</$tag>").mkString("\n")

  private def access(field: Field): String = field.getAccessType() match {
    case AccessType.RO  => "read-only"
    case AccessType.RW  => "read-write"
    case AccessType.W1P => "write-only"
    case other          => throw new IllegalArgumentException(s"no SVD access for $other")
  }

  private def field(field: Field): String = group(
    "field",
    Seq(
      text("name", field.getName()),
      text("description", field.getDoc()),
      text("bitOffset", field.getSection().min),
      text("bitWidth", field.getWidth()),
      group(
        "writeConstraint",
        Seq(group("range", Seq(text("minimum", 0), text("maximum", (1L << field.getWidth()) - 1))))
      )
    )
  )

  private def register(register: RegSlice): String = {
    val fields = register.getFields().filter(_.getAccessType() != AccessType.NA)
    require(fields.map(access).distinct.size == 1, s"${register.getName()} mixes kinds of access")
    group(
      "register",
      Seq(
        text("name", register.getName()),
        text("description", register.getDoc()),
        text("addressOffset", f"0x${register.getAddr()}%x"),
        text("access", access(fields.head)),
        group("fields", fields.map(field))
      )
    )
  }

  def apply(map: BusIf): String = {
    val block = Seq(text("offset", 0), text("size", 1 << map.busAddrWidth), text("usage", "registers"))
    val peripheral = Seq(
      text("name", "Fabric"),
      text("description", "The cores' job queue, DMA window and counters"),
      text("baseAddress", f"0x${Boards.registers}%x"),
      group("addressBlock", block),
      group("interrupt", Seq(text("name", "Fabric"), text("value", Boards.interrupt))),
      group("registers", map.slices.map(register))
    )
    val device = Seq(
      text("name", "Scotopic"),
      text("version", 1),
      text("description", "Scotopic's programmable logic"),
      text("addressUnitBits", 8),
      text("width", map.busDataWidth),
      text("size", map.busDataWidth),
      text("resetValue", 0),
      text("resetMask", "0xffffffff"),
      group("peripherals", Seq(group("peripheral", peripheral)))
    )
    """<?xml version="1.0" encoding="utf-8"?>""" + "\n" + group("device", device) + "\n"
  }
}
