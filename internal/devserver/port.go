package devserver

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Letta binds its port many seconds after we choose it, and frees it while it is stopped. A port below
// the range that the kernel hands out cannot go to another listener or connection in the meantime.
const firstPort, lastPort = 20000, 32000

func freePort() (int, error) {
	var err error
	for range 100 {
		port := firstPort + rand.IntN(lastPort-firstPort)
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}
