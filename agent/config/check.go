package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// fieldSet holds the valid members of an object, on their way into Config.
type fieldSet map[string]any

func (s fieldSet) has(name string) bool {
	items, isList := s[name].([]any)
	return s[name] != nil && s[name] != "" && (!isList || len(items) > 0)
}

// checker keeps what is valid in a value, and notes one problem for each thing that is not.
type checker struct {
	problems []string
	// secrets are the paths at which a key was written.
	secrets [][]string
}

func (c *checker) note(path []string, problem string) {
	c.problems = append(c.problems, strings.TrimSpace(dotted(path)+" "+problem))
}

// dotted names a path in a way that is safe to print.
func dotted(path []string) string {
	const longest = 120
	quoted := strconv.Quote(strings.ReplaceAll(strings.Join(path, "."), ".[", "["))
	name := []rune(quoted[1 : len(quoted)-1])
	if len(name) > longest {
		return string(name[:longest]) + "…"
	}
	return string(name)
}

// errNoted stands for a problem that was noted further down.
var errNoted = errors.New("already noted")

// value returns nil for null and for what it had to ignore; ok tells the two apart.
func (c *checker) value(k *key, path []string, v hujson.ValueTrimmed) (valid any, ok bool) {
	// Kind goes by the first letter, and a variable may hold any word.
	if literal, _ := v.(hujson.Literal); string(literal) == "null" {
		return nil, true
	}
	var err error
	switch k.kind {
	case list:
		valid, err = c.list(k, path, v)
	case table, object:
		valid, err = c.object(k, path, v)
	case number:
		valid, err = c.number(k, path, v)
	default:
		valid, err = k.scalar(v)
		if text, ok := valid.(string); ok && k.doubt != nil {
			if doubt := k.doubt(text); doubt != nil {
				c.note(path, "needs mending: "+doubt.Error())
			}
		}
	}
	if err == nil {
		return valid, true
	}
	if !errors.Is(err, errNoted) {
		c.note(path, err.Error())
	}
	return nil, false
}

func (k *key) scalar(v hujson.ValueTrimmed) (any, error) {
	literal, _ := v.(hujson.Literal)
	switch {
	case k.kind == toggle && (v.Kind() == 't' || v.Kind() == 'f'):
		return literal.Bool(), nil
	case k.kind == toggle:
		return nil, errors.New("must be true or false")
	case k.kind == word:
		return k.word(literal.String())
	case v.Kind() != '"':
		return nil, errors.New("must be text in double quotes")
	case k.tidy != nil:
		return k.tidy(literal.String())
	}
	return literal.String(), nil
}

func (k *key) word(s string) (string, error) {
	if s = strings.ToLower(trim(s)); slices.Contains(k.values, s) {
		return s, nil
	}
	return "", errors.New("must be one of " + strings.Join(k.values, ", "))
}

func (c *checker) number(k *key, path []string, v hujson.ValueTrimmed) (int, error) {
	literal, _ := v.(hujson.Literal)
	n, err := strconv.ParseFloat(string(literal), 64)
	whole := err == nil && n == math.Trunc(n)
	switch nearest := int(min(max(n, float64(k.least)), float64(k.most))); {
	case whole && float64(nearest) == n:
		return nearest, nil
	case whole && n > 0 && k.most == unbounded:
		return nearest, nil
	case whole && n > 0 && k.clamped:
		c.note(path, fmt.Sprintf("must be from %d to %d, so %d is used", k.least, k.most, nearest))
		return nearest, nil
	case v.Kind() == '"':
		return 0, errors.New("must be a whole number, without quotes")
	case k.most == unbounded:
		return 0, errors.New("must be a whole number, 0 or more")
	}
	return 0, fmt.Errorf("must be a whole number from %d to %d", k.least, k.most)
}

func (c *checker) list(k *key, path []string, v hujson.ValueTrimmed) ([]any, error) {
	array, isArray := v.(*hujson.Array)
	if k.single && v.Kind() == '"' {
		array = &hujson.Array{Elements: []hujson.Value{{Value: v}}}
	} else if !isArray {
		return nil, errors.New("must be a list in [brackets]")
	}
	items := []any{}
	for i, element := range array.Elements {
		item, ok := c.value(k.item, join(path, "["+strconv.Itoa(i)+"]"), element.Value)
		if !ok && k.item.vital {
			return nil, errNoted
		}
		if item != nil {
			items = append(items, item)
		}
	}
	return items, nil
}

func (c *checker) object(k *key, path []string, v hujson.ValueTrimmed) (fieldSet, error) {
	members, isObject := v.(*hujson.Object)
	if !isObject {
		return nil, errors.New("must be an object in {braces}")
	}
	set, spoiled := fieldSet{}, false
	for _, member := range members.Members {
		name := memberName(member)
		at, field := join(path, name), k.find(name)
		if field == nil {
			c.unknown(k, at)
			continue
		}
		if _, err := tidyName(name); err != nil {
			c.note(at, "has a name that "+err.Error())
			continue
		}
		valid, ok := c.value(field, at, member.Value.Value)
		spoiled = spoiled || !ok && field.vital
		if valid == nil {
			continue
		}
		if set[name] != nil {
			c.note(at, "is written twice, and the last one is used")
		}
		set[name] = valid
	}
	if spoiled {
		return nil, errNoted
	}
	if k.check != nil {
		return set, k.check(path[len(path)-1], set)
	}
	return set, nil
}

func memberName(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

// fold ignores the differences between apiKey, api_key and API-KEY.
func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

func (c *checker) unknown(parent *key, path []string) {
	name := fold(path[len(path)-1])
	switch {
	case name == "key" || name == "token" || name == "secret" || strings.HasSuffix(name, "apikey"):
		if path[0] != "mcp" {
			c.secrets = append(c.secrets, path)
			return
		}
		c.note(path, `is not a setting; use "environment" or "headers" with {env:NAME}`)
	case name == "keeprecentturns":
		c.note(path, "is no longer a setting; compaction.targetPercent says how much is kept")
	default:
		c.note(path, "is not a setting"+suggest(parent, name))
	}
}

// suggest offers the field that is spelled most like name, or a key that belongs one level down.
func suggest(parent *key, name string) string {
	best, least := "", min(len(name)/3, 3)+1
	for _, field := range parent.fields {
		known := fold(field.name)
		if len(name) > 2*len(known)+8 {
			continue
		}
		if d := distance(name, known); d < least {
			best, least = strconv.Quote(field.name), d
		} else if best == "" && len(known) > 2 && strings.HasPrefix(name, known) {
			best = strconv.Quote(field.name)
		}
		for _, inner := range field.fields {
			if least > 0 && strings.TrimPrefix(name, known+".") == fold(inner.name) {
				best, least = strconv.Quote(inner.name)+" inside "+strconv.Quote(field.name), 0
			}
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// distance counts the single-letter edits between two names.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
