from settlement_gui.cli import main

raise SystemExit(main())
