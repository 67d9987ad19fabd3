package audit

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/version"
)

// SARIFLog is a SARIF file.
type SARIFLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifRule struct {
	ID               string       `json:"id"`
	ShortDescription sarifMessage `json:"shortDescription"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	RuleIndex int              `json:"ruleIndex"`
	Level     string           `json:"level"`
	Message   sarifMessage     `json:"message"`
	Locations [1]sarifLocation `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF returns the findings on the project at root. Scanning services want paths
// from the top of the checkout, which in a monorepo is not the root.
func SARIF(findings []finding.Finding, root, top string) SARIFLog {
	log := SARIFLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	r := &log.Runs[0]
	driver := &r.Tool.Driver
	driver.Name, driver.Version, driver.Rules, r.Results = "heeler", version.Current, []sarifRule{}, []sarifResult{}
	for _, f := range findings {
		index := slices.IndexFunc(driver.Rules, func(known sarifRule) bool { return known.ID == f.Code })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{f.Code, sarifMessage{strings.ReplaceAll(f.Code, "-", " ")}})
		}
		res := sarifResult{RuleID: f.Code, RuleIndex: index, Level: string(f.Severity), Message: sarifMessage{strings.TrimSpace(f.Message + "\n" + f.Fix)}}
		if f.Severity == finding.Notice {
			res.Level = "note"
		}
		path, _ := filepath.Rel(top, filepath.Join(root, cmp.Or(f.File, policy.File)))
		place := &res.Locations[0].Physical
		place.Artifact.URI, place.Region.StartLine = (&url.URL{Path: filepath.ToSlash(path)}).String(), max(f.Line, 1)
		r.Results = append(r.Results, res)
	}
	return log
}
