package formula

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Limits on one formula, far above what people or searches write.
const (
	maxLength  = 20_000
	maxNesting = 100
)

// expression is operands with operators between them. Which binds first is settled when it is compiled.
type expression struct {
	First *operand `parser:"@@"`
	Rest  []*link  `parser:"@@*"`
}

type link struct {
	Pos      lexer.Position
	Operator string   `parser:"@('+' | '-' | Operator)"`
	Operand  *operand `parser:"@@"`
}

type operand struct {
	Pos     lexer.Position
	Signs   []string    `parser:"@('+' | '-' | Not)*"`
	Number  *float64    `parser:"( @Number"`
	Text    *string     `parser:"| @Text"`
	Field   *string     `parser:"| @Field"`
	Call    *call       `parser:"| @@"`
	Bracket *expression `parser:"| '(' @@ ')' )"`
}

// call is an operator with its arguments, or a bare name.
type call struct {
	Pos    lexer.Position
	Name   string        `parser:"@Name"`
	Called bool          `parser:"( @'('"`
	Args   []*expression `parser:"  ( @@ ( ',' @@ )* )? ')' )?"`
}

const namePattern = `[\pL_][\pL\pN_]*`

var parser = participle.MustBuild[expression](
	participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `[\s\p{Zs}]+`},
		{Name: "Mark", Pattern: `[-+(),]`},
		{Name: "Field", Pattern: `\$[\pL\pN_]+`},
		{Name: "Number", Pattern: `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`},
		{Name: "Name", Pattern: namePattern},
		{Name: "Operator", Pattern: `\*\*|[<>=!]=|&&|\|\||[*/^<>&|]`},
		{Name: "Not", Pattern: `[~!]`},
		{Name: "Text", Pattern: `"[^"]*"|'[^']*'`},
	})),
	participle.UseLookahead(0),
)

// Error is a fault at one place in a formula.
type Error struct {
	// Name is the named formula that has the fault, if that is not the one that was asked for.
	Name    string
	Text    string
	Offset  int
	Message string
}

// Error shows the formula around the place, with a mark under it.
func (e *Error) Error() string {
	const context = 60 // characters on each side
	flat := strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")
	before := []rune(flat.Replace(e.Text[:e.Offset]))
	after := []rune(flat.Replace(e.Text[e.Offset:]))
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], []rune("...")...)
	}
	message := e.Message
	if e.Name != "" {
		message = fmt.Sprintf("in the formula %s: %s", e.Name, message)
	}
	return fmt.Sprintf("%s\n      %s%s\n      %*s^", message, string(before), string(after), len(before), "")
}

func faultAt(text string, offset int, format string, args ...any) *Error {
	return &Error{Text: text, Offset: min(offset, len(text)), Message: fmt.Sprintf(format, args...)}
}

func parse(text string) (*expression, *Error) {
	if len(text) > maxLength {
		return nil, faultAt(text, 0, "the formula is longer than the limit of %d bytes; give its parts names",
			maxLength)
	}
	if fault := checkBrackets(text); fault != nil {
		return nil, fault
	}
	tree, err := parser.ParseString("", text)
	var placed participle.Error
	if !errors.As(err, &placed) {
		return tree, nil
	}
	at := placed.Position().Offset
	return nil, faultAt(text, at, "%s", describeSlip(text[min(at, len(text)):]))
}

// checkBrackets also keeps the parser from nesting without end.
func checkBrackets(text string) *Error {
	var open []int
	var quote rune
	for at, char := range text {
		switch {
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"' || char == '\'':
			quote = char
		case char == '(' && len(open) == maxNesting:
			return faultAt(text, at, "brackets nest deeper than the limit of %d; give the parts names", maxNesting)
		case char == '(':
			open = append(open, at)
		case char == ')' && len(open) == 0:
			return faultAt(text, at, "this bracket closes none")
		case char == ')':
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 && quote == 0 {
		return faultAt(text, open[len(open)-1], "this bracket is not closed; "+
			"within { } or [ ], put a formula in quotes, since YAML ends it at a comma")
	}
	return nil
}

// describeSlip is given the text from where it stops making sense.
func describeSlip(rest string) string {
	char, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.TrimSpace(rest) == "":
		return "the formula ends too soon; a value is missing here"
	case strings.HasPrefix(rest, "$$"):
		return "write $name, and list its file in market.tables, which joins values as of when they were known"
	case char == '$':
		return "a name must follow $, such as $close"
	case char == '=':
		return "to compare, write =="
	case char == '?':
		return "to choose between two values, write If(condition, a, b)"
	case char == '%':
		return "write a percentage as a fraction, such as 0.05, and a remainder as a - b * Floor(a / b)"
	case char == '[':
		return "for an earlier bar, write Ref(x, n)"
	case (char == '"' || char == '\'') && strings.Count(rest, string(char)) == 1:
		return "this quote is not closed"
	case strings.HasPrefix(rest, "and ") || strings.HasPrefix(rest, "or "):
		return "write & for and, and | for or"
	default:
		return fmt.Sprintf("%q is not expected here; an operator, a comma or a value may be missing", char)
	}
}
