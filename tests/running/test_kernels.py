from twowave.running import kernels


def test_with_no_socket_to_be_had_tcp_is_encrypted(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "_socket_folder", lambda _: None)
    kernel = kernels.Kernel(tmp_path / "kernel")
    try:
        kernel.begin()
        assert (kernel.transport, kernel.ip) == ("tcp", "127.0.0.1")
        assert "curve_secretkey" in (tmp_path / "kernel/connection.json").read_text()
    finally:
        kernel.kill()
        kernel.release()
