package pytool

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// BenchmarkDerive shows linear time: each shape's MB/s is about the same at both sizes.
func BenchmarkDerive(b *testing.B) {
	// The middle is repeated, with # for its count and $ for the next.
	for _, shape := range []struct{ name, start, middle, end string }{
		{"chain_of_functions", "def tool(): 'D.'; f0()\n", "def f#(a, b=1):\n    '''Help.'''\n    return f$(a) + b\n", ""},
		{"references", "def tool():\n    'D.'\n", "    x# = f(a#, f'{b#:>{c}}')\n", ""},
		{"candidates", "", "def f#(): pass\n", ""},
		{"parameters", "def tool(", "a#: list[str] | None, ", "): 'D.'"},
		{"docstring", "def tool():\n    '''D.\n    Args:\n", "        a# (int): Text\n            and more.\n", "'''"},
		{"sections", "def tool():\n    '''D.\n", "    Examples:\n        #\n", "'''"},
		{"shared_description", "def tool():\n    '''D.\n    Parameters\n    ---\n    ", "a#, ", "b\n        Text.'''"},
		{"literal", "def tool(a: ", "Literal['#'] | ", "None): 'D.'"},
		{"globals", plainTool, "import a#; b# = c# = 1\n", ""},
		{"brackets", plainTool, "x = " + strings.Repeat("[", 190) + strings.Repeat("]", 190) + "\n", ""},
		{"heredoc", "  def tool():\r\n    'D.'\r\n", "    x# = 1\r\n", ""},
	} {
		for _, kilobytes := range []int{100, 1000} {
			var source strings.Builder
			source.WriteString(shape.start)
			for i := 0; source.Len() < kilobytes*1000; i++ {
				source.WriteString(strings.ReplaceAll(strings.ReplaceAll(shape.middle, "#", strconv.Itoa(i)), "$", strconv.Itoa(i+1)))
			}
			source.WriteString(shape.end)
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, kilobytes), func(b *testing.B) {
				b.SetBytes(int64(source.Len()))
				for b.Loop() {
					if _, err := Derive(source.String(), Options{}); (err != nil) != (shape.name == "candidates") {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
