//! AgentSpeak terms and the plugin interfaces of Lynceus.
