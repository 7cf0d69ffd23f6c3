package dev.hotmemory.backend.postgres;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** A loopback relay to the test server that can break the connection of one commit. */
final class FaultyLink implements AutoCloseable {
    enum Fault {
        /** The server never hears of the commit. */
        DROP_REQUEST,
        /** The commit lands, and its answer is lost. */
        DROP_ANSWER,
        /** Likewise, and then the server cannot be reached. */
        DROP_ANSWER_AND_GO_DOWN,
        /** The connection stays open and carries nothing more. */
        GO_SILENT,
        /** The client sees the connection drop, and the commit arrives only on {@link #deliverLate()}. */
        DELIVER_LATE
    }

    private final URI server = URI.create(TestServer.url().substring("r2dbc:".length()));
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicReference<Fault> next = new AtomicReference<>();
    private final CountDownLatch late = new CountDownLatch(1);
    private final CountDownLatch answeredLate = new CountDownLatch(1);
    private final AtomicInteger requests = new AtomicInteger();
    private volatile boolean isDown;

    FaultyLink() throws IOException {
        threads.execute(this::accept);
    }

    String url() {
        return "r2dbc:postgresql://" + server.getRawUserInfo() + "@127.0.0.1:" + listener.getLocalPort()
                + server.getRawPath();
    }

    void breakNextCommit(Fault fault) {
        next.set(fault);
    }

    boolean hasBroken() {
        return next.get() == null;
    }

    /** Returns once the server has answered the commit that was held back. */
    void deliverLate() throws InterruptedException {
        late.countDown();
        answeredLate.await();
    }

    void comeBack() {
        isDown = false;
    }

    /** How many times a client has sent something and waited for an answer. */
    int roundTrips() {
        return requests.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                if (isDown) {
                    client.close();
                } else {
                    relay(client, new Socket(server.getHost(), server.getPort() < 0 ? 5432 : server.getPort()));
                }
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void relay(Socket client, Socket upstream) throws IOException {
        sockets.addAll(List.of(client, upstream));
        client.setTcpNoDelay(true);
        upstream.setTcpNoDelay(true);
        var fault = new AtomicReference<Fault>();
        var isAnswered = new AtomicBoolean(true);
        pump(client, upstream, bytes -> {
            if (isAnswered.getAndSet(false)) {
                requests.incrementAndGet();
            }
            if (fault.get() == null && new String(bytes, StandardCharsets.ISO_8859_1).contains("\"writer\"")) {
                fault.set(next.getAndSet(null));
            }
            if (fault.get() == Fault.DROP_REQUEST) {
                client.close();
            } else if (fault.get() == Fault.DELIVER_LATE) {
                client.setSoTimeout(200);
                byte[] rest = drain(client);
                client.close();
                late.await();
                upstream.getOutputStream().write(bytes);
                upstream.getOutputStream().write(rest);
                answeredLate.await();
            } else if (fault.get() != Fault.GO_SILENT) {
                upstream.getOutputStream().write(bytes);
            }
        });
        pump(upstream, client, bytes -> {
            isAnswered.set(true);
            if (fault.get() == null) {
                client.getOutputStream().write(bytes);
            } else {
                isDown = fault.get() == Fault.DROP_ANSWER_AND_GO_DOWN;
                answeredLate.countDown();
                client.close();
            }
        });
    }

    private static byte[] drain(Socket client) throws IOException {
        var rest = new ByteArrayOutputStream();
        try {
            client.getInputStream().transferTo(rest);
        } catch (SocketTimeoutException quiet) {
            // The client now waits for its answer.
        }
        return rest.toByteArray();
    }

    private interface Forward {
        void send(byte[] bytes) throws IOException, InterruptedException;
    }

    private void pump(Socket from, Socket to, Forward forward) {
        threads.execute(() -> {
            byte[] buffer = new byte[65536];
            try (from;
                    to) {
                for (int n; (n = from.getInputStream().read(buffer)) > 0; ) {
                    forward.send(Arrays.copyOf(buffer, n));
                }
            } catch (IOException | InterruptedException closed) {
                // Either end hung up.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
