package web

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// reserved are the ranges that netip counts as global, but that are not the public internet.
const reserved = "0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
	"168.63.129.16/32 2001::/23 2001:db8::/32 2002::/16 3fff::/20"

// CheckPublic refuses every address that is not on the public internet.
func CheckPublic(address netip.AddrPort) error {
	ip := address.Addr().WithZone("").Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	if within("64:ff9b::/96") { // IPv4 by way of NAT64
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || ip.Is6() && !within("2000::/3") || slices.ContainsFunc(strings.Fields(reserved), within) {
		return refusal{address.Addr()}
	}
	return nil
}

type refusal struct{ address netip.Addr }

func (r refusal) Error() string {
	return fmt.Sprintf("%s is a private, loopback or reserved address, and web_fetch reaches only public ones", r.address)
}
