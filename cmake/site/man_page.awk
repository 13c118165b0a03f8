# Rewrites a page of the manual as Markdown that suits man(1). Its input is the index of pages, that
# page, and any headers to append. Tables become lists, since a terminal is too narrow for them.

# A link becomes its text, followed by the manual page or file that it leads to.
function without_links(line,    done, link, text, target) {
  done = ""
  while (match(line, /!?\[[^][]*\]\([^()]*\)/)) {
    done = done substr(line, 1, RSTART - 1)
    link = substr(line, RSTART, RLENGTH)
    line = substr(line, RSTART + RLENGTH)
    text = target = link
    gsub(/^!?\[|\]\(.*/, "", text)
    gsub(/.*\]\(|(#.*)?\)$/, "", target)
    if (target in reference) target = reference[target]
    else if (target != "" && target !~ /:/) target = "docs/" target
    sub(/^docs\/[.][.]\//, "", target)
    done = done text (target == "" ? "" : " (" target ")")
  }
  return done line
}

function split_row(line, cells,    count, i) {
  gsub(/\\[|]/, "\001", line)
  gsub(/^ *[|] *| *[|] *$/, "", line)
  count = split(line, cells, / *[|] */)
  for (i = 1; i <= count; i++) gsub(/\001/, "|", cells[i])
  return count
}

# The first cell is the term. If several follow, each is labelled with its column's heading.
function print_row(line,    cells, count, i, separator) {
  count = split_row(line, cells)
  printf "%s\n: ", cells[1]
  for (i = 2; i <= count; i++) {
    if (cells[i] == "") continue
    printf "%s%s%s", separator, (count > 2 ? "*" heading[i] ":* " : ""), cells[i]
    separator = "  \n    "
  }
  print (separator == "" ? "-" : "") "\n"
}

FILENAME == ARGV[1] {
  split($0, entry, "|")
  split(entry[1], name, ".")
  reference[entry[2] ".md"] = name[1] "(" name[2] ")"
  if (entry[1] == page) print "# NAME\n\n" name[1] " - " entry[3] "\n\n# DESCRIPTION\n"
  else others = others (others == "" ? "" : ", ") "**" name[1] "**(" name[2] ")"
  next
}

FILENAME != ARGV[2] {
  if (FNR == 1) {
    header = FILENAME
    sub(/.*\//, "", header)
    print "\n# THE HEADER runup/" header "\n"
  }
  print "    " $0
  next
}

/^ *```/ { in_code = !in_code }
in_code || /^ *```/ { print; next }
/^# / { next }
/^## [^`]*$/ { $0 = toupper($0) }
/^##/ { print substr($0, 2); next }

/^ *[|]/ {
  # A heading is set in italics as a whole, and emphasis does not nest.
  if (++row == 1 && !/`/) gsub(/[*]/, "")
  if (row == 1) columns = split_row(without_links($0), heading)
  else if (row == 2) print "*" heading[1] (columns == 2 ? " / " heading[2] : "") ":*\n"
  else print_row(without_links($0))
  next
}

{
  row = 0
  print without_links($0)
}

END { print "\n# SEE ALSO\n\n" others "\n\nThe files named docs/ are in runup's source." }
