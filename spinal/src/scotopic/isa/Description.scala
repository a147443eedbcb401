package scotopic.isa

import java.nio.file.Paths
import org.tomlj.{Toml, TomlParseResult}
import scala.jdk.CollectionConverters._

/** A TOML file that the Rust crates read too. The path is from the project's root. */
abstract class Description(path: String) {
  protected val toml: TomlParseResult = Toml.parse(Paths.get(path))
  require(!toml.hasErrors, s"$path: ${toml.errors}")

  protected def int(key: String): Int = toml.getLong(key).toInt
  protected def keys(table: String): Set[String] = toml.getTable(table).keySet.asScala.toSet
}
