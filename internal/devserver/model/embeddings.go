package model

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"math"
	"net/http"
	"strings"
	"unicode"

	"terraform-provider-letta/internal/devserver/loopback"
)

const smallDimensions, largeDimensions = 1536, 3072

type embedding struct {
	Object    string    `json:"object"`
	Index     int       `json:"index"`
	Embedding []float64 `json:"embedding"`
}

func embed(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model      string `json:"model"`
		Input      texts  `json:"input"`
		Dimensions uint16 `json:"dimensions"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, "The stand-in model cannot read this request: "+err.Error())
		return
	}
	dimensions := smallDimensions
	if strings.HasSuffix(request.Model, "-large") {
		dimensions = largeDimensions
	}
	var data []embedding
	for i, text := range request.Input {
		data = append(data, embedding{"embedding", i, wordVector(text, cmp.Or(int(request.Dimensions), dimensions))})
	}
	loopback.WriteJSON(w, http.StatusOK, struct {
		Object string         `json:"object"`
		Model  string         `json:"model"`
		Data   []embedding    `json:"data"`
		Usage  map[string]int `json:"usage"`
	}{"list", request.Model, data, map[string]int{"prompt_tokens": len(data), "total_tokens": len(data)}})
}

// wordVector has length 1 and a dimension for each word, so texts that share words lie close together.
func wordVector(text string, dimensions int) []float64 {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		words = []string{""} // a zero vector has no cosine distance
	}
	used := map[uint32]bool{}
	for _, word := range words {
		used[crc32.ChecksumIEEE([]byte(word))%uint32(dimensions)] = true
	}
	vector := make([]float64, dimensions)
	for i := range used {
		vector[i] = 1 / math.Sqrt(float64(len(used)))
	}
	return vector
}

// texts is one string or a list of them.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*t = texts{text}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(t))
}
